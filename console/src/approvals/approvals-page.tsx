import { ArrowUpRight, Inbox } from 'lucide-react';
import type { Approval } from '../../../src/durable/types.ts';
import { useFormat } from '../i18n/format.ts';
import { callerName } from '../runs/run-names.ts';
import { LinkButton } from '../ui/button.tsx';
import { Card, Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { RunQuestion } from './run-question.tsx';
import { useApprovals } from './use-approvals.ts';

function ApprovalCard({ run, questions }: Approval) {
  const t = useMessages();
  const format = useFormat();
  const name = `${run.server}/${run.tool}`;
  return (
    <Card role="group" aria-label={name} className="divide-y">
      <div className="rounded-t-lg bg-subtle py-2 pr-2 pl-4">
        <div className="flex items-center gap-2">
          <h2 className="shrink-0 font-medium">{name}</h2>
          <span className="mr-auto truncate text-muted text-xs">
            {t.asked(callerName(run), format.relative(questions[0]?.askedAt ?? run.startedAt))}
          </span>
          <LinkButton variant="ghost" size="sm" to={`/runs/${run.id}`}>
            {t.openRun}
            <ArrowUpRight />
          </LinkButton>
        </div>
        <p className="wrap-anywhere font-mono text-muted text-xs">{run.argsPreview}</p>
      </div>
      {questions.map((question) => (
        <div key={question.key} className="p-4">
          <RunQuestion run={run} question={question} />
        </div>
      ))}
    </Card>
  );
}

export default function ApprovalsPage() {
  const t = useMessages();
  return (
    <Page title={t.title}>
      <Loaded query={useApprovals()}>
        {(approvals) =>
          approvals.length === 0 ? (
            <EmptyState icon={Inbox} title={t.empty} description={t.emptyHint} />
          ) : (
            <div className="mx-auto flex w-full max-w-3xl flex-col gap-4 p-5">
              {approvals.map((approval) => (
                <ApprovalCard key={approval.run.id} {...approval} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
