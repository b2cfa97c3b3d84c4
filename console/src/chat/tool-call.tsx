import { ArrowUpRight, ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ChatCall } from '../../../src/serve/chat/types.ts';
import { QuestionForm, type Verdict } from '../approvals/question-form.tsx';
import { useFormat } from '../i18n/format.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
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
  const said = useServerMessages();
  const format = useFormat();
  const { awaited } = call;
  const canSeeRuns = useCan('viewer');
  const isPending = call.status === 'pending';
  const endings: Partial<Record<string, string>> = t.endings;
  const ending = endings[call.error?.code ?? ''] ?? endings[call.status];
  const askedAs = call.question?.id ?? call.id;
  const [toggled, setToggled] = useState<boolean>();
  // What is being approved is shown without asking, and so is what became of it while the person was elsewhere.
  const isOpen = toggled ?? (isPending || !!call.settledElsewhere);
  const preview = useMemo(() => JSON.stringify(call.args).slice(0, 200), [call.args]);
  return (
    <>
      <Card role="group" aria-label={call.tool} className={cn((isPending || awaited) && 'border-warn/50')}>
        <div className="flex items-center gap-1 pr-1">
          <button
            type="button"
            aria-expanded={isOpen}
            onClick={() => setToggled(!isOpen)}
            className="flex h-9 min-w-0 flex-1 items-center gap-2 rounded-lg px-2.5 text-left"
          >
            <ChevronRight className={cn('size-3.5 text-muted', isOpen && 'rotate-90')} />
            <RunStatusIcon status={awaited ? 'waiting' : RUN_STATUS[call.status]} />
            <span className="truncate font-medium sm:max-w-[60%] sm:shrink-0">{call.tool}</span>
            <span className="flex-1 truncate font-mono text-muted text-xs">
              {(call.status === 'running' && progress) || preview}
            </span>
          </button>
          {ending && <Badge className="mr-1">{ending}</Badge>}
          {call.run && (canSeeRuns || awaited) && (
            <LinkButton variant="ghost" size="sm" to={`/runs/${call.run}`} aria-label={t.openRun}>
              <span className="max-sm:hidden">{t.openRun}</span>
              <ArrowUpRight />
            </LinkButton>
          )}
        </div>
        {isOpen && (
          <div className="flex flex-col gap-2 px-2.5 pb-2.5">
            {call.settledElsewhere && !call.error && <p className="text-muted">{t.settledElsewhere}</p>}
            {call.error && <p className="wrap-anywhere text-danger">{said.error(call.error)}</p>}
            <ValueViewer label={t.arguments} value={call.args} className="max-h-64" />
            {call.text && call.status !== 'running' && (
              <ValueViewer tabular label={t.result} value={call.text} className="max-h-64" />
            )}
          </div>
        )}
        {awaited && (
          <p role="status" className="wrap-anywhere border-t p-3">
            {t.awaited(Object.values(awaited.approvers).flat().join(', '), format.dateTime(awaited.expiresAt))}
          </p>
        )}
        {isPending && (
          <div className="border-t p-3">
            <QuestionForm
              key={askedAs}
              id={`${call.run} ${askedAs}`}
              message={call.question?.message ?? t.needsYes}
              schema={call.question?.schema}
              expiresAt={call.question?.expiresAt}
              onAnswer={onAnswer && ((verdict) => onAnswer(askedAs, verdict))}
            />
          </div>
        )}
      </Card>
      <ResultMedia result={{ content: call.media }} />
    </>
  );
}
