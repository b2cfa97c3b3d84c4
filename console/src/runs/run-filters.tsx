import { keepPreviousData } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { useEffect, useEffectEvent, useState } from 'react';
import { RUN_STATUSES } from '../../../src/store/run-record.ts';
import { TRIGGER_CALLER } from '../../../src/workflow/definition/trigger-kinds.ts';
import { useApi } from '../api/hooks.ts';
import type { ApiInput } from '../api/types.ts';
import { Badge } from '../ui/badge.tsx';
import { IconButton } from '../ui/button.tsx';
import { Input, SearchInput } from '../ui/field.tsx';
import { Select } from '../ui/select.tsx';
import { useQueryState } from '../ui/use-query-state.ts';
import { useMessages } from './messages.ts';

const NAMES = [
  'search',
  'server',
  'tool',
  'status',
  'caller',
  'period',
  'from',
  'to',
  'conversation',
  'parent',
] as const;
const PERIOD_MINUTES: Record<string, number> = { '15m': 15, '1h': 60, '24h': 1440, '7d': 10_080, '30d': 43_200 };
/** What the Errors figure of a server counts. */
const FAILURES = 'error,interrupted';
const TYPING_PAUSE_MS = 250;

export type Filters = Record<(typeof NAMES)[number], string>;

type Range = Pick<Filters, 'period' | 'from' | 'to'>;

export function useFilters() {
  const [filters, update] = useQueryState(...NAMES);
  const clear = () => update(Object.fromEntries(NAMES.map((name) => [name, ''])));
  return { filters, update, clear, isFiltered: Object.values(filters).some(Boolean) };
}

export function toRunQuery({ period, from, to, status, ...rest }: Filters): ApiInput<'GET /api/runs'>['query'] {
  return {
    ...rest,
    status: status === FAILURES ? status : RUN_STATUSES.find((known) => known === status),
    ...toPeriod({ period, from, to }),
  };
}

/** The choice of period that an address amounts to. A link may give only the two times. */
export function periodOf({ period, from, to }: Range): string {
  if (PERIOD_MINUTES[period]) return period;
  return period === 'custom' || from || to ? 'custom' : '';
}

/** A period such as the last hour ends now, so this is worked out afresh for each request. */
export function toPeriod({ period, from, to }: Range) {
  const minutes = PERIOD_MINUTES[period];
  return {
    since: minutes ? new Date(Date.now() - minutes * 60_000).toISOString() : instantOf(from),
    // The field has no seconds, so its whole minute counts.
    until: instantOf(to, 59_999),
  };
}

/** The address holds instants, so that a link means the same in every time zone. */
function instantOf(text: string, extraMs = 0): string | undefined {
  const time = new Date(Date.parse(text) + extraMs);
  return time.getUTCFullYear() >= 0 && time.getUTCFullYear() <= 9999 ? time.toISOString() : undefined;
}

/** An instant as the clock here shows it, for a `datetime-local` field. */
function localTimeOf(instant: string): string {
  return instantOf(instant, -60_000 * new Date(instant).getTimezoneOffset())?.slice(0, 16) ?? '';
}

function SearchFilter({ value, onChange }: { value: string; onChange(value: string): void }) {
  const [typed, setTyped] = useState<string>();
  const commit = useEffectEvent(onChange);
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === value) return setTyped(undefined);
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <SearchInput
      label={useMessages().search}
      className="min-w-44 flex-1 md:max-w-72"
      maxLength={500}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

/** The chosen value stays among the options even when nothing has that name. */
export function nameOptions(all: string, names: string[], chosen: string) {
  const unique = [...new Set([...names, chosen])].filter(Boolean).sort();
  return [{ value: '', label: all }, ...unique.map((name) => ({ value: name, label: name }))];
}

export function CustomRange({ range, onChange }: { range: Range; onChange(changes: Partial<Range>): void }) {
  const t = useMessages();
  return (
    <div className="order-last flex basis-full flex-wrap gap-3">
      {(['from', 'to'] as const).map((end) => (
        <label key={end} htmlFor={end} className="flex items-center gap-2 text-muted">
          {t[end]}
          <Input
            id={end}
            type="datetime-local"
            className="w-auto"
            max="9999-12-31T23:59"
            defaultValue={localTimeOf(range[end])}
            onChange={(event) => onChange({ period: 'custom', [end]: instantOf(event.target.value) })}
          />
        </label>
      ))}
    </div>
  );
}

export function RunFilters() {
  const t = useMessages();
  const { filters, update, clear, isFiltered } = useFilters();
  const servers = useApi('GET /api/tools', {}).data ?? {};
  const everyCaller = useApi('GET /api/callers', {}).data ?? [];
  // A trigger is the caller of its runs, so the two lists set one filter.
  const isTrigger = (id: string) => id.startsWith(TRIGGER_CALLER);
  const callers = everyCaller.filter(({ id }) => !isTrigger(id));
  const triggers = [...new Set([...everyCaller.map(({ id }) => id), filters.caller])].filter(isTrigger);
  const recorded = useApi(
    'GET /api/run-names',
    { query: { server: filters.server } },
    { placeholderData: keepPreviousData },
  ).data;
  const tools = Object.entries(servers).flatMap(([id, names]) =>
    !filters.server || id === filters.server ? names : [],
  );
  const control = (name: keyof Filters) => ({
    value: filters[name],
    onChange: (value: string) => update({ [name]: value }),
    className: 'w-auto max-w-44 max-md:flex-auto',
  });
  return (
    <>
      <SearchFilter value={filters.search} onChange={(search) => update({ search })} />
      <Select
        label={t.server}
        {...control('server')}
        onChange={(server) => update({ server, tool: '' })}
        options={nameOptions(t.allServers, [...Object.keys(servers), ...(recorded?.servers ?? [])], filters.server)}
      />
      <Select
        label={t.tool}
        {...control('tool')}
        options={nameOptions(t.allTools, [...tools, ...(recorded?.tools ?? [])], filters.tool)}
      />
      <Select
        label={t.status}
        {...control('status')}
        placeholder={t.allStatuses}
        options={[
          { value: '', label: t.allStatuses },
          ...RUN_STATUSES.map((value) => ({ value, label: t.statuses[value] })),
          { value: FAILURES, label: t.allFailures },
        ]}
      />
      <Select
        label={t.caller}
        {...control('caller')}
        value={isTrigger(filters.caller) ? '' : filters.caller}
        placeholder={filters.caller}
        options={[{ value: '', label: t.allCallers }, ...callers.map(({ id, name }) => ({ value: id, label: name }))]}
      />
      {triggers.length > 0 && (
        <Select
          label={t.trigger}
          {...control('caller')}
          value={isTrigger(filters.caller) ? filters.caller : ''}
          options={[
            { value: '', label: t.allTriggers },
            ...triggers.map((id) => ({ value: id, label: id.slice(TRIGGER_CALLER.length) })),
          ]}
        />
      )}
      <Select
        label={t.time}
        {...control('period')}
        value={periodOf(filters)}
        onChange={(period) => update({ period, from: '', to: '' })}
        options={Object.entries(t.periods).map(([value, label]) => ({ value, label }))}
      />
      {periodOf(filters) === 'custom' && <CustomRange range={filters} onChange={update} />}
      {filters.conversation && <Badge tone="accent">{t.oneConversation}</Badge>}
      {filters.parent && <Badge tone="accent">{t.oneParent}</Badge>}
      {isFiltered && <IconButton icon={X} label={t.clear} onClick={clear} />}
    </>
  );
}
