import { ArrowUpRight, Inbox } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { hasRole } from '../../../src/access/identity.ts';
import type { Approval } from '../../../src/calls/durable/types.ts';
import { useFormat } from '../i18n/format.ts';
import { callerName } from '../runs/run-names.ts';
import { useSession } from '../session/use-session.ts';
import { LinkButton } from '../ui/button.tsx';
import { Card, Page } from '../ui/page.tsx';
import { EmptyState, Loaded, Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { RunQuestion } from './run-question.tsx';
import { useApprovals } from './use-approvals.ts';
import { useIsSteady } from './use-steady.ts';

function ApprovalCard({ run, questions, paused }: Approval & { paused: boolean }) {
  const t = useMessages();
  const format = useFormat();
  const name = `${run.server}/${run.tool}`;
  const user = useSession().data?.user;
  const mayOpenRun = user && (hasRole(user, 'viewer') || user.caller.id === run.caller.id);
  const isForApprover = questions.some(({ call }) => call);
  const { email } = run.caller;
  const caller =
    isForApprover && email && email !== callerName(run) ? `${callerName(run)} (${email})` : callerName(run);
  return (
    <Card role="group" aria-label={name} className="divide-y">
      <div className="rounded-t-lg bg-subtle py-2 pr-2 pl-4">
        <div className="flex flex-wrap items-center gap-x-2">
          <h2 className="wrap-anywhere min-w-0 font-medium max-sm:flex-1">{name}</h2>
          <span className="wrap-anywhere mr-auto text-muted text-xs max-sm:order-last max-sm:w-full">
            {t.asked(caller, format.relative(questions[0]?.askedAt ?? run.startedAt))}
          </span>
          {mayOpenRun && (
            <LinkButton variant="ghost" size="sm" to={`/runs/${run.id}`}>
              {t.openRun}
              <ArrowUpRight />
            </LinkButton>
          )}
        </div>
        {!isForApprover && <p className="wrap-anywhere font-mono text-muted text-xs">{run.argsPreview}</p>}
      </div>
      {questions.map((question) => (
        <div key={question.key} className="p-4">
          <RunQuestion run={run} question={question} paused={paused} />
        </div>
      ))}
    </Card>
  );
}

export default function ApprovalsPage() {
  const t = useMessages();
  const query = useApprovals();
  const isSteady = useIsSteady(query.data);
  const linked = useSearchParams()[0].get('run');
  const isLinked = ({ run }: Approval): boolean => run.id === linked;
  const [wasListed, setWasListed] = useState(false);
  if (!wasListed && query.data?.some(isLinked)) setWasListed(true);
  return (
    <Page title={t.title}>
      {linked && query.data && !wasListed && <Notice className="m-3 sm:mx-5">{t.gone}</Notice>}
      <Loaded query={query}>
        {(approvals) =>
          approvals.length === 0 ? (
            <EmptyState icon={Inbox} title={t.empty} description={t.emptyHint} />
          ) : (
            <div className="mx-auto flex w-full max-w-3xl flex-col gap-4 p-3 sm:p-5">
              {[...approvals.filter(isLinked), ...approvals.filter((other) => !isLinked(other))].map((approval) => (
                <ApprovalCard key={approval.run.id} {...approval} paused={!isSteady} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
