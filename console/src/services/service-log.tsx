import { useState } from 'react';
import { useApi } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { cn } from '../ui/cn.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { SearchInput } from '../ui/field.tsx';
import { Loaded } from '../ui/states.tsx';
import { useMessages } from './messages.ts';

export function ServiceLog({ id }: { id: string }) {
  const t = useMessages();
  const format = useFormat();
  const [search, setSearch] = useState('');
  const query = useApi('GET /api/services/:id/logs', { params: { id } }, { refetchInterval: 2000 });
  const lines = query.data?.filter(({ text }) => text.toLowerCase().includes(search.toLowerCase())) ?? [];
  return (
    <section className="flex min-h-64 flex-1 flex-col overflow-hidden rounded-lg border bg-subtle">
      <div className="flex items-center gap-1 border-b py-1.5 pr-1.5 pl-3">
        <h2 className="mr-auto font-medium">{t.log}</h2>
        <SearchInput
          label={t.findInLog}
          className="w-40 sm:w-56"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <CopyButton text={() => lines.map(({ at, text }) => `${at} ${text}`).join('\n')} />
      </div>
      {/* A reversed column stays at its end as lines arrive, unless the reader has scrolled up. */}
      <div
        role="log"
        aria-label={t.log}
        aria-live="off"
        tabIndex={0}
        className="flex min-h-0 flex-1 basis-0 flex-col-reverse overflow-y-auto -outline-offset-2"
      >
        <Loaded query={query}>
          {(all) =>
            lines.length === 0 ? (
              <p className="m-auto text-muted">{all.length === 0 ? t.noLog : t.noMatch}</p>
            ) : (
              <ol className="mb-auto px-3 py-2 font-mono text-xs leading-5">
                {lines.map(({ number, at, source, text }) => (
                  <li key={number} className="grid grid-cols-[9ch_9ch_1fr] gap-1">
                    <span className="text-muted">{format.time(at)}</span>
                    <span className={cn(source === 'patchbay' ? 'text-accent-ink' : 'text-muted')}>{source}</span>
                    <span className="wrap-anywhere whitespace-pre-wrap max-sm:col-span-full">{text}</span>
                  </li>
                ))}
              </ol>
            )
          }
        </Loaded>
      </div>
    </section>
  );
}
