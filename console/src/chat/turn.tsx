import { ChevronRight, LoaderCircle } from 'lucide-react';
import { type ComponentProps, Fragment, memo } from 'react';
import type { Shortfall } from '../../../src/serve/chat/types.ts';
import { Citations } from '../documents/citations.tsx';
import { useFormat } from '../i18n/format.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { LongText } from '../ui/long-text.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Notice } from '../ui/states.tsx';
import type { LiveTurn } from './apply-event.ts';
import { useMessages } from './messages.ts';
import { ToolCall } from './tool-call.tsx';

function Reasoning({ text }: { text: string }) {
  return (
    <details className="group text-muted">
      <summary className="flex w-fit list-none items-center gap-1 rounded text-xs hover:text-ink">
        <ChevronRight className="size-3.5 group-open:rotate-90" />
        {useMessages().reasoning}
      </summary>
      <p className="wrap-anywhere mt-2 ml-1.5 whitespace-pre-wrap border-l pl-3">
        <LongText text={text} first={20_000} />
      </p>
    </details>
  );
}

function ShortfallText({ cut, rounds, refusedTools }: Shortfall) {
  const t = useMessages();
  const lines = [cut && t.cut, rounds && t.roundsUsed(rounds), refusedTools && t.refusedTools(refusedTools.join(', '))];
  return lines.filter(Boolean).join('\n');
}

interface TurnProps extends Pick<ComponentProps<typeof ToolCall>, 'onAnswer'> {
  turn: LiveTurn;
  isUnreachable: boolean;
}

export const Turn = memo(function Turn({ turn, isUnreachable, onAnswer }: TurnProps) {
  const t = useMessages();
  const said = useServerMessages();
  const format = useFormat();
  const { status, usage } = turn;
  const last = turn.rounds.at(-1);
  const isRunning = status === 'running' && !isUnreachable;
  const isThinking =
    isRunning && !last?.calls.some((call) => call.status === 'running') && (!last?.text || last.calls.length > 0);
  return (
    <article aria-busy={isRunning} className="flex flex-col gap-3">
      <p className="wrap-anywhere mb-1 max-w-[85%] self-end whitespace-pre-wrap rounded-2xl rounded-br-md bg-hover px-3.5 py-2 text-base">
        <LongText text={turn.message} />
      </p>
      {[...turn.rounds.entries()].map(([index, round]) => (
        <Fragment key={index}>
          {round.reasoning && <Reasoning text={round.reasoning} />}
          {round.text && <Markdown text={round.text} />}
          {round.calls.map((call) => (
            <ToolCall key={call.id} call={call} progress={turn.progress?.[call.id]} onAnswer={onAnswer} />
          ))}
        </Fragment>
      ))}
      {status !== 'running' && <Citations rounds={turn.rounds} />}
      {isThinking && (
        <p className="flex items-center gap-2 text-muted">
          <LoaderCircle className="animate-spin" />
          {turn.retrying ? t.retrying(said.error({ code: 'model_error', message: turn.retrying })) : t.thinking}
        </p>
      )}
      {status === 'running' && isUnreachable && <Notice tone="warn">{t.brokeOff}</Notice>}
      {turn.notice && (
        <Notice tone="warn">{turn.shortfall ? <ShortfallText {...turn.shortfall} /> : turn.notice}</Notice>
      )}
      {turn.error && <Notice tone="danger">{said.error(turn.error)}</Notice>}
      {(status === 'done' || status === 'stopped') && (
        <div className="-mt-1 flex items-center gap-2 text-muted text-xs">
          {last?.text && <CopyButton text={last.text} label={t.copyAnswer} className="-ml-1.5" />}
          {status === 'stopped' && <span className="font-medium">{t.stopped}</span>}
          {usage.outputTokens > 0 && t.tokens(format.number(usage.inputTokens), format.number(usage.outputTokens))}
        </div>
      )}
    </article>
  );
});
