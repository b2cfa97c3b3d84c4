import { Bug, CircleAlert, History, ListChecks, Plug, Redo2, TriangleAlert, Undo2 } from 'lucide-react';
import { Popover } from 'radix-ui';
import { useState } from 'react';
import type { Problem } from '../../../src/workflow/definition/problems.ts';
import { ConnectDialog } from '../servers/connect-dialog.tsx';
import { useIsUnreachable } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton, LinkButton } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { floatingClass } from '../ui/menu.tsx';
import { useCommon } from '../ui/messages.ts';
import { useDebugText } from './debug/messages.ts';
import { useEditor } from './editor-context.ts';
import { useEditorText } from './messages.ts';
import { ProblemList } from './problem-list.tsx';
import { useSavingText } from './saving/messages.ts';
import { keyLabel } from './shortcuts.ts';

interface StatusProps {
  unsaved: boolean;
  /** The live version, if the draft has its text. */
  version: number | null;
  onProblem(problem: Problem): void;
}

export function HeaderStatus({ unsaved, version, onProblem }: StatusProps) {
  const text = useEditorText();
  const { state, problems, readOnly } = useEditor();
  const isUnreachable = useIsUnreachable();
  const [listing, setListing] = useState(false);
  const broken = problems.some(({ severity }) => severity === 'error');
  const choose = (problem: Problem) => {
    setListing(false);
    onProblem(problem);
  };
  return (
    <>
      {unsaved && (
        <Badge dot tone="warn">
          {text.unsaved}
        </Badge>
      )}
      {!unsaved && state.data.disabled === true && <Badge dot>{text.disabled}</Badge>}
      {!unsaved && state.data.disabled !== true && version !== null && !isUnreachable && (
        <Badge dot tone="ok">
          {text.live(version)}
        </Badge>
      )}
      {readOnly && <Badge>{text.readOnly}</Badge>}
      {problems.length > 0 && (
        <Popover.Root open={listing} onOpenChange={setListing}>
          <Popover.Trigger asChild>
            <Button
              size="sm"
              variant="ghost"
              icon={broken ? CircleAlert : TriangleAlert}
              className={broken ? 'text-danger' : 'text-warn'}
            >
              {text.problemCount(problems.length)}
            </Button>
          </Popover.Trigger>
          <Popover.Portal>
            <Popover.Content
              aria-label={text.problems}
              align="start"
              sideOffset={6}
              className={cn(floatingClass, 'max-h-96 w-lg overflow-y-auto')}
            >
              <ProblemList problems={problems} onChoose={choose} />
            </Popover.Content>
          </Popover.Portal>
        </Popover.Root>
      )}
    </>
  );
}

interface ActionsProps {
  unsaved: boolean;
  debugging: boolean;
  onHistory(): void;
  onDebug(): void;
  onSave(): void;
}

export function HeaderActions({ unsaved, debugging, onHistory, onDebug, onSave }: ActionsProps) {
  const text = useEditorText();
  const common = useCommon();
  const { history } = useSavingText();
  const { debug } = useDebugText();
  const { id, draft, state, readOnly } = useEditor();
  const [connecting, setConnecting] = useState(false);
  return (
    <>
      <div className="flex">
        <IconButton icon={Undo2} label={text.undo} disabled={readOnly || !state.canUndo} onClick={() => draft.undo()} />
        <IconButton icon={Redo2} label={text.redo} disabled={!state.canRedo} onClick={() => draft.redo()} />
        <IconButton icon={History} label={history} onClick={onHistory} />
      </div>
      <span className="h-5 border-l" />
      <LinkButton variant="ghost" icon={ListChecks} to={`/runs?server=${id}`}>
        {text.executions}
      </LinkButton>
      <Button variant="ghost" icon={Plug} onClick={() => setConnecting(true)}>
        {text.connect}
      </Button>
      {connecting && <ConnectDialog server={id} onClose={() => setConnecting(false)} />}
      <Button icon={Bug} aria-pressed={debugging} className={cn(debugging && 'bg-hover')} onClick={onDebug}>
        {debug}
      </Button>
      {!readOnly && (
        <Button variant={unsaved ? 'primary' : 'secondary'} title={keyLabel('Mod+S')} onClick={onSave}>
          {common.save}
        </Button>
      )}
    </>
  );
}
