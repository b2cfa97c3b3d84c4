import { ExternalLink, Play, Square, X } from 'lucide-react';
import type { Path } from '../../../../src/base/source-place.ts';
import type { StepRecord } from '../../../../src/store/run-record.ts';
import type { Problem } from '../../../../src/workflow/definition/problems.ts';
import { ApiError } from '../../api/client.ts';
import { OpenQuestions } from '../../approvals/open-questions.tsx';
import { useFormat } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton, LinkButton } from '../../ui/button.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Select } from '../../ui/select.tsx';
import { Notice } from '../../ui/states.tsx';
import { outcomeOf } from '../canvas/card-node.tsx';
import { nodeAt } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useEditorText } from '../messages.ts';
import { ProblemList } from '../problem-list.tsx';
import { RefusalNotice, UnfinishedNotices } from '../saving/notices.tsx';
import { keyLabel } from '../shortcuts.ts';
import { CallerSelect } from './caller-select.tsx';
import { useDebugText } from './messages.ts';
import { Hint, NodeValues } from './node-values.tsx';
import { RequestEditor } from './request-editor.tsx';
import type { Trace } from './run-trace.ts';
import type { Debugger } from './use-debugger.ts';

/** Why Run is off, or would not repeat the recorded call. */
function Obstacles({ debug, onShow }: Pick<DebugPanelProps, 'debug' | 'onShow'>) {
  const text = useDebugText();
  const { checked, isAdmin, readOnly, run } = useEditor();
  const { missing, masked, recordedCaller, unfinishedArguments } = debug;
  const isDenied = run?.debug && run.error?.code === 'unknown_tool' && debug.ranKey !== undefined;
  if (readOnly) return null;
  return (
    <div className="flex flex-col gap-2 text-xs empty:hidden [&_[role]>svg]:mt-0">
      {missing !== undefined && debug.tools.length > 0 && <Notice tone="warn">{text.toolIsGone(missing)}</Notice>}
      {masked.length > 0 && <Notice tone="warn">{text.masked(masked.join(', '))}</Notice>}
      {unfinishedArguments.entries.size > 0 && (
        <Notice tone="warn">{text.notJson([...unfinishedArguments.entries.keys()].join(', '))}</Notice>
      )}
      <UnfinishedNotices onShow={onShow} />
      {checked?.debugRefusal && checked.debugRefusal !== checked.saveRefusal && (
        <RefusalNotice refusal={checked.debugRefusal} />
      )}
      {recordedCaller && !isAdmin && <Notice>{text.runsAsYou(recordedCaller.name ?? recordedCaller.id)}</Notice>}
      {isDenied && <Notice tone="warn">{text.notForCaller(run.caller.name ?? run.caller.id)}</Notice>}
    </div>
  );
}

function Refusal({ error }: { error: Error }) {
  const text = useDebugText();
  const { draft, flows } = useEditor();
  const problems = error instanceof ApiError ? (error.details?.problems as Problem[] | undefined) : undefined;
  return (
    <>
      <Notice tone="danger">{problems ? text.fixFirst : error.message}</Notice>
      {problems && <ProblemList problems={problems} onChoose={({ path }) => draft.select(nodeAt(flows, path))} />}
    </>
  );
}

interface DebugPanelProps {
  debug: Debugger;
  trace: Trace<StepRecord> | undefined;
  onShow(path: Path, view: 'settings'): void;
  onClose(): void;
}

export function DebugPanel({ debug, trace, onShow, onClose }: DebugPanelProps) {
  const text = useDebugText();
  const { statuses } = useEditorText();
  const common = useCommon();
  const format = useFormat();
  const { run, isAdmin } = useEditor();
  const { tool, tools, busy, refusal } = debug;
  return (
    <section aria-label={text.debug} className="flex h-[44%] min-h-56 shrink-0 flex-col border-t bg-surface">
      <header className="@container flex h-11 shrink-0 items-center gap-2 border-b px-3">
        <Select
          label={text.tool}
          placeholder={text.tool}
          className="h-7 w-44"
          value={tool?.key ?? ''}
          onChange={debug.choose}
          options={tools.map(({ key }) => ({ value: key, label: key }))}
        />
        {isAdmin && <CallerSelect debug={debug} />}
        <Button
          size="sm"
          variant="primary"
          icon={Play}
          busy={busy}
          disabled={!debug.runnable}
          title={keyLabel('Mod+Enter')}
          onClick={debug.start}
        >
          {text.run}
        </Button>
        {debug.stoppable && (
          <Button size="sm" icon={Square} onClick={debug.stop}>
            {text.stop}
          </Button>
        )}
        <div role="status" className="@max-md:sr-only ml-auto flex shrink-0 items-center gap-2 text-muted text-xs">
          {run && !busy && !refusal && (
            <>
              <Badge dot tone={outcomeOf(run.status).tone}>
                {statuses[run.status]}
              </Badge>
              {run.durationMs !== null && (
                <span className="@max-xl:hidden whitespace-nowrap tabular-nums">{format.duration(run.durationMs)}</span>
              )}
              {!run.debug && run.version !== null && (
                <span className="@max-2xl:sr-only">{text.recordedOn(run.version)}</span>
              )}
              <LinkButton size="sm" variant="ghost" icon={ExternalLink} to={`/runs/${run.id}`} target="_blank">
                {text.record}
              </LinkButton>
            </>
          )}
        </div>
        <IconButton size="sm" icon={X} label={common.close} onClick={onClose} />
      </header>
      <div className="flex min-h-0 flex-1">
        <RequestEditor debug={debug} />
        <div className="flex min-w-0 flex-1 flex-col gap-2 overflow-y-auto p-3">
          <Obstacles debug={debug} onShow={onShow} />
          {busy && !run ? (
            <Hint>{text.running}</Hint>
          ) : refusal ? (
            <Refusal error={refusal} />
          ) : run?.status === 'waiting' ? (
            <div data-own-undo className="contents">
              <OpenQuestions run={run} />
            </div>
          ) : run && trace ? (
            <NodeValues run={run} trace={trace} />
          ) : (
            <Hint>{tools.length > 0 ? text.beforeRun : text.noTools}</Hint>
          )}
        </div>
      </div>
    </section>
  );
}
