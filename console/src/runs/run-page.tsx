import { lazy, Suspense } from 'react';
import { useParams } from 'react-router';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { triggerNameOf } from '../../../src/workflow/definition/trigger-kinds.ts';
import { useApi } from '../api/hooks.ts';
import { OpenQuestions } from '../approvals/open-questions.tsx';
import { useServerMessages } from '../i18n/server-messages.ts';
import { useCan } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { LongText } from '../ui/long-text.tsx';
import { Page } from '../ui/page.tsx';
import { Loaded, Loading, Notice } from '../ui/states.tsx';
import { useQueryState } from '../ui/use-query-state.ts';
import { ChildRuns } from './child-runs.tsx';
import { listAddress, useOpenRecord } from './list-place.ts';
import { useMessages } from './messages.ts';
import { RunActions } from './run-actions.tsx';
import { CallDetails, StepDetails } from './run-details.tsx';
import { RunFacts } from './run-facts.tsx';
import { isUnfinished, RunStatusBadge } from './run-status.tsx';
import { Timeline } from './timeline.tsx';

const RunCanvas = lazy(async () => ({ default: (await import('../editor/run-canvas.tsx')).RunCanvas }));

/** A record opens on the step that failed, which is what its reader usually came for. */
function useSelectedStep({ steps, error }: RunRecord) {
  const [{ step }, update] = useQueryState('step');
  const failed = steps.findLastIndex(({ id, status }) => id === error?.step && status === 'error');
  const chosen = steps[Number(step) - 1] ? Number(step) - 1 : -1;
  return [step ? chosen : failed, (index: number) => update({ step: String(index + 1) })] as const;
}

function Record({ run }: { run: RunRecord }) {
  const t = useMessages();
  const said = useServerMessages();
  const isViewer = useCan('viewer');
  const [selected, select] = useSelectedStep(run);
  const step = run.steps[selected];
  const selectById = (id: string) => {
    const failed = run.steps.findIndex((each) => each.id === id && each.status === 'error');
    select(failed >= 0 ? failed : run.steps.findIndex((each) => each.id === id));
  };
  const hasWorkflow = run.steps.length > 0;
  const stored = useApi(
    'GET /api/runs/:id/source',
    { params: { id: run.id } },
    { enabled: hasWorkflow, staleTime: Number.POSITIVE_INFINITY },
  );
  const source = stored.data?.source;
  return (
    <>
      <div className="flex shrink-0 flex-col gap-3 md:max-h-[60%] overflow-y-auto border-b px-5 py-3 *:shrink-0">
        <RunFacts run={run} />
        {run.status === 'waiting' && <OpenQuestions run={run} />}
        {run.error && (
          <Notice tone={run.status === 'error' ? 'danger' : 'warn'} className="max-h-32 overflow-y-auto">
            <LongText text={said.error(run.error)} first={400} />
          </Notice>
        )}
      </div>
      <div className="flex flex-1 md:min-h-0">
        <div className="flex min-w-0 flex-1 flex-col">
          <div className="max-h-72 shrink-0 md:max-h-[48%] overflow-y-auto border-b px-3 py-2">
            <Timeline run={run} selected={selected} onSelect={select} />
            {isViewer && <ChildRuns run={run} />}
          </div>
          <section
            key={selected}
            aria-label={t.details}
            tabIndex={0}
            className="grid grid-cols-1 content-start gap-3 overflow-y-auto px-5 py-4 -outline-offset-2 auto-rows-max md:grid-cols-2 [&>:not(figure)]:col-span-full"
          >
            {step ? <StepDetails step={step} runError={run.error} /> : <CallDetails run={run} />}
          </section>
        </div>
        {source && (
          <section aria-label={t.canvas} className="flex w-[30%] shrink-0 border-l bg-subtle max-md:hidden">
            <Suspense fallback={<Loading />}>
              <RunCanvas
                source={source}
                tool={run.tool}
                steps={run.steps}
                status={run.status}
                trigger={triggerNameOf(run.caller.id, run.server)}
                selected={step?.id}
                onSelect={selectById}
              />
            </Suspense>
          </section>
        )}
      </div>
    </>
  );
}

export default function RunPage() {
  const t = useMessages();
  const { id = '' } = useParams();
  const query = useApi(
    'GET /api/runs/:id',
    { params: { id } },
    {
      refetchInterval: ({ state }) => isUnfinished(state.data?.status) && 1000,
      refetchOnWindowFocus: false,
      // Comparing a record of many megabytes with its last copy costs more than drawing it again.
      structuralSharing: false,
    },
  );
  const run = query.data;
  const isViewer = useCan('viewer');
  useOpenRecord(run);
  const badges = run && (
    <>
      <RunStatusBadge status={run.status} />
      {run.debug && <Badge tone="accent">{t.debug}</Badge>}
      {run.resumed ? <Badge>{t.resumed(run.resumed)}</Badge> : null}
    </>
  );
  return (
    <Page
      title={run?.tool || t.run}
      parent={isViewer ? { label: t.title, to: listAddress() } : { label: t.approvals, to: '/approvals' }}
      badges={badges}
      actions={run && <RunActions run={run} />}
    >
      <Loaded query={query}>{(record) => <Record key={record.id} run={record} />}</Loaded>
    </Page>
  );
}
