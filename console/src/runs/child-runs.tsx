import { Link } from 'react-router';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { useApi } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { linkClass } from '../ui/page.tsx';
import { useMessages } from './messages.ts';
import { isUnfinished, RunStatusIcon } from './run-status.tsx';

export function ChildRuns({ run }: { run: RunRecord }) {
  const t = useMessages();
  const format = useFormat();
  const { data } = useApi(
    'GET /api/runs',
    { query: { parent: run.id, limit: 20 } },
    {
      refetchInterval: ({ state }) =>
        [run, ...(state.data?.runs ?? [])].some(({ status }) => isUnfinished(status)) && 1000,
    },
  );
  if (!data?.runs.length) return null;
  return (
    <section className="mt-2">
      <div className="flex justify-between px-2 pb-1 text-xs">
        <h2 className="font-medium text-muted">{t.children}</h2>
        {data.next && (
          <Link to={`/runs?parent=${run.id}`} className={linkClass}>
            {t.allChildren}
          </Link>
        )}
      </div>
      {data.runs.toReversed().map((child) => (
        <Link
          key={child.id}
          to={`/runs/${child.id}`}
          className="flex h-8 items-center gap-2 rounded-md px-2 hover:bg-subtle"
        >
          <RunStatusIcon status={child.status} />
          <span className="shrink-0 font-medium">{`${child.server}/${child.tool}`}</span>
          <span className="flex-1 truncate font-mono text-muted text-xs">{child.argsPreview}</span>
          <span className="text-muted text-xs tabular-nums">
            {child.durationMs !== null && format.duration(child.durationMs)}
          </span>
        </Link>
      ))}
    </section>
  );
}
