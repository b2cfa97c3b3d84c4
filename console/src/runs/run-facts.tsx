import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { useFormat } from '../i18n/format.ts';
import { useCan } from '../session/use-session.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Fact, linkClass } from '../ui/page.tsx';
import { useMessages } from './messages.ts';
import { callerName, clientName } from './run-names.ts';
import { useHasFile } from './use-has-file.ts';

/** Plain text for someone who may not open the page. */
function FactLink({ to, children }: { to: string; children: ReactNode }) {
  if (!useCan('viewer')) return <span className="truncate">{children}</span>;
  return (
    <Link to={to} className={linkClass}>
      {children}
    </Link>
  );
}

const listOf = (filter: Record<string, string>): string => `/runs?${new URLSearchParams(filter)}`;

export function RunFacts({ run }: { run: RunRecord }) {
  const t = useMessages();
  const format = useFormat();
  const version = run.debug ? t.draft : run.version !== null && t.version(run.version);
  const hasFile = useHasFile(run);
  const { name, via, protocolVersion } = run.client;
  return (
    <dl className="flex flex-wrap gap-x-8 gap-y-2">
      <Fact label={t.server}>
        {run.server ? (
          <FactLink to={hasFile ? `/servers/${run.server}` : listOf({ server: run.server })}>{run.server}</FactLink>
        ) : (
          '—'
        )}
        <span className="text-muted">{version}</span>
      </Fact>
      {run.calledOn && (
        <Fact label={t.calledOn}>
          <FactLink to={listOf({ server: run.calledOn })}>{run.calledOn}</FactLink>
        </Fact>
      )}
      <Fact label={t.caller}>
        <FactLink to={listOf({ caller: run.caller.id })}>{callerName(run)}</FactLink>
      </Fact>
      <Fact label={t.client}>
        <span className="truncate">{[clientName(run), run.client.version].join(' ')}</span>
        <span className="text-muted">{[name && via, protocolVersion].filter(Boolean).join(' · ')}</span>
      </Fact>
      <Fact label={t.started}>{format.dateTime(run.startedAt)}</Fact>
      <Fact label={t.duration}>{run.durationMs === null ? '—' : format.duration(run.durationMs)}</Fact>
      {run.parent && (
        <Fact label={t.parent}>
          <FactLink to={`/runs/${run.parent}`}>{t.parentRun}</FactLink>
        </Fact>
      )}
      {run.conversation && (
        <Fact label={t.conversation}>
          <FactLink to={listOf({ conversation: run.conversation })}>{t.conversationRuns}</FactLink>
        </Fact>
      )}
      <Fact label={t.run}>
        <span className="font-mono text-xs">{run.id}</span>
        <CopyButton text={run.id} label={t.copyId} className="-m-1" />
      </Fact>
    </dl>
  );
}
