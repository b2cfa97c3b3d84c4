import { ArrowUpRight, ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ChatCall } from '../../../src/chat/types.ts';
import { QuestionForm, type Verdict } from '../approvals/question-form.tsx';
import { ResultMedia } from '../runs/result-media.tsx';
import { RunStatusIcon } from '../runs/run-status.tsx';
import { useCan } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { LinkButton } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { Card } from '../ui/page.tsx';
import { ValueViewer } from '../ui/value-viewer.tsx';
import { useMessages } from './messages.ts';

const RUN_STATUS = {
  pending: 'waiting',
  running: 'running',
  ok: 'ok',
  error: 'error',
  denied: 'cancelled',
  stopped: 'cancelled',
} as const;

interface ToolCallProps {
  call: ChatCall;
  progress?: string;
  /** Absent while no answer can be given. */
  onAnswer?(id: string, verdict: Verdict): void;
}

export function ToolCall({ call, progress, onAnswer }: ToolCallProps) {
  const t = useMessages();
  const canSeeRuns = useCan('viewer');
  const isPending = call.status === 'pending';
  const askedAs = call.question?.id ?? call.id;
  const [toggled, setToggled] = useState<boolean>();
  // What is being approved is shown without asking.
  const isOpen = toggled ?? isPending;
  const preview = useMemo(() => JSON.stringify(call.args).slice(0, 200), [call.args]);
  return (
    <>
      <Card role="group" aria-label={call.tool} className={cn(isPending && 'border-warn/50')}>
        <div className="flex items-center gap-1 pr-1">
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => setToggled(!isOpen)}
            className="flex h-9 min-w-0 flex-1 items-center gap-2 rounded-lg px-2.5 text-left"
          >
            <ChevronRight className={cn('size-3.5 text-muted', isOpen && 'rotate-90')} />
            <RunStatusIcon status={RUN_STATUS[call.status]} />
            <span className="max-w-[60%] shrink-0 truncate font-medium">{call.tool}</span>
            <span className="truncate font-mono text-muted text-xs">
              {(call.status === 'running' && progress) || preview}
            </span>
          </button>
          {call.status === 'denied' && <Badge className="mr-1">{t.denied}</Badge>}
          {call.run && canSeeRuns && (
            <LinkButton variant="ghost" size="sm" to={`/runs/${call.run}`}>
              {t.openRun}
              <ArrowUpRight />
            </LinkButton>
          )}
        </div>
        {isOpen && (
          <div className="flex flex-col gap-2 px-2.5 pb-2.5">
            <ValueViewer label={t.arguments} value={call.args} className="max-h-64" />
            {call.text && <ValueViewer label={t.result} value={call.text} className="max-h-64" />}
          </div>
        )}
        {isPending && (
          <div className="border-t p-3">
            <QuestionForm
              key={askedAs}
              message={call.question?.message ?? t.needsYes}
              schema={call.question?.schema}
              onAnswer={onAnswer && ((verdict) => onAnswer(askedAs, verdict))}
            />
          </div>
        )}
      </Card>
      <ResultMedia result={{ content: call.media }} />
    </>
  );
}
