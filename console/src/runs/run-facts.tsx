import { Link } from 'react-router';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { useFormat } from '../i18n/format.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Fact, linkClass } from '../ui/page.tsx';
import { useMessages } from './messages.ts';
import { callerName, clientName } from './run-names.ts';

export function RunFacts({ run }: { run: RunRecord }) {
  const t = useMessages();
  const format = useFormat();
  const version = run.debug ? t.draft : run.version !== null && t.version(run.version);
  const { name, via, protocolVersion } = run.client;
  return (
    <dl className="flex flex-wrap gap-x-8 gap-y-2">
      <Fact label={t.server}>
        {run.version === null && !run.debug ? (
          run.server || '—'
        ) : (
          <Link to={`/servers/${run.server}`} className={linkClass}>
            {run.server}
          </Link>
        )}
        <span className="text-muted">{version}</span>
      </Fact>
      <Fact label={t.caller}>
        <Link to={`/runs?${new URLSearchParams({ caller: run.caller.id })}`} className={linkClass}>
          {callerName(run)}
        </Link>
      </Fact>
      <Fact label={t.client}>
        <span className="truncate">{[clientName(run), run.client.version].join(' ')}</span>
        <span className="text-muted">{[name && via, protocolVersion].filter(Boolean).join(' · ')}</span>
      </Fact>
      <Fact label={t.started}>{format.dateTime(run.startedAt)}</Fact>
      <Fact label={t.duration}>{run.durationMs === null ? '—' : format.duration(run.durationMs)}</Fact>
      {run.parent && (
        <Fact label={t.parent}>
          <Link to={`/runs/${run.parent}`} className={linkClass}>
            {t.parentRun}
          </Link>
        </Fact>
      )}
      {run.conversation && (
        <Fact label={t.conversation}>
          <Link to={`/runs?${new URLSearchParams({ conversation: run.conversation })}`} className={linkClass}>
            {t.conversationRuns}
          </Link>
        </Fact>
      )}
      <Fact label={t.run}>
        <span className="font-mono text-xs">{run.id}</span>
        <CopyButton text={run.id} label={t.copyId} className="-m-1" />
      </Fact>
    </dl>
  );
}
