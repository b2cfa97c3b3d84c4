import { CornerDownRight } from 'lucide-react';
import { isPlainObject } from '../../../src/base/exact-json.ts';
import type { RunRecord, ShortenedValue, StepRecord } from '../../../src/store/run-record.ts';
import { useMessages as useCredentialMessages } from '../credentials/messages.ts';
import { useFormat } from '../i18n/format.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { Badge } from '../ui/badge.tsx';
import { LinkButton } from '../ui/button.tsx';
import { LongText } from '../ui/long-text.tsx';
import { Notice } from '../ui/states.tsx';
import { ValueViewer } from '../ui/value-viewer.tsx';
import { useMessages } from './messages.ts';
import { blocksOf, ResultMedia } from './result-media.tsx';
import { RunStatusBadge } from './run-status.tsx';
import { stepName } from './timeline.tsx';

const isShortened = (value: unknown): value is ShortenedValue =>
  isPlainObject(value) && isPlainObject(value.$shortened);

function Recorded({ label, value }: { label: string; value: unknown }) {
  const t = useMessages();
  if (value === null || value === undefined) return null;
  if (!isShortened(value)) return <ValueViewer tabular label={label} value={value} className="max-h-96" />;
  return (
    <>
      <ValueViewer label={label} value={`${value.$shortened.start ?? ''}…`} className="max-h-96" />
      <Notice tone="warn">
        {value.$shortened.limit === 'refused' ? t.refusedValue : t.shortenedValue(String(value.$shortened.limit))}
      </Notice>
    </>
  );
}

export function CallDetails({ run }: { run: RunRecord }) {
  const t = useMessages();
  const { withheld } = useCredentialMessages();
  const params = isPlainObject(run.request) && isPlainObject(run.request.params) ? run.request.params : {};
  const structured = isPlainObject(run.result) ? run.result.structuredContent : undefined;
  const text = blocksOf(run.result)
    .flatMap((block) => (typeof block.text === 'string' ? block.text : []))
    .join('\n');
  return (
    <>
      <h2 className="font-semibold">{t.wholeCall}</h2>
      {run.withheld && <Notice>{withheld}</Notice>}
      <Recorded label={t.arguments} value={params.arguments} />
      <Recorded label={t.result} value={structured ?? (text || null)} />
      <ResultMedia result={run.result} />
      {run.resultShortened && <Notice>{t.shortenedResult}</Notice>}
      {run.stepsOmitted !== undefined && <Notice>{t.stepsOmitted(run.stepsOmitted)}</Notice>}

      <Recorded label={t.request} value={run.request} />
      <Recorded label={t.rawResult} value={run.result} />
      <Recorded label={t.errorDetails} value={run.error?.details} />
    </>
  );
}

export function StepDetails({ step, runError }: { step: StepRecord; runError: RunRecord['error'] }) {
  const t = useMessages();
  const format = useFormat();
  const said = useServerMessages();
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="truncate font-semibold">{stepName(step)}</h2>
        <Badge>{step.kind}</Badge>
        <RunStatusBadge status={step.status} />
        {step.answeredBy && <span className="text-muted">{t.answeredBy(step.answeredBy)}</span>}
        {step.reason && <q className="wrap-anywhere text-muted">{step.reason}</q>}
      </div>
      {step.error && !runError?.message.includes(step.error.message) && (
        <Notice tone="danger">
          <LongText text={said.error(step.error)} />
        </Notice>
      )}
      {step.childRun && (
        <LinkButton to={`/runs/${step.childRun}`} icon={CornerDownRight} className="w-fit">
          {t.openChild}
        </LinkButton>
      )}
      <Recorded label={t.input} value={step.input} />
      <Recorded label={t.output} value={step.output} />
      <Recorded label={t.errorDetails} value={step.error?.details} />
      <Recorded label={t.logs} value={step.logs?.join('\n')} />
      {step.retries && (
        <ol className="divide-y rounded-lg border text-xs">
          {[...step.retries.entries()].map(([index, retry]) => (
            <li key={index} className="px-3 py-2">
              <span className="font-medium">{t.attempt(index + 1)}</span>
              <span className="text-muted">{` · ${format.duration(retry.durationMs)} · ${t.retriedAfter(format.duration(retry.pauseMs))}`}</span>
              <p className="wrap-anywhere mt-0.5 text-danger">
                <LongText text={said.error(retry.error)} first={200} />
              </p>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
