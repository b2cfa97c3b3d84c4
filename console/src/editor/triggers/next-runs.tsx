import { keepPreviousData } from '@tanstack/react-query';
import { useApi } from '../../api/hooks.ts';
import { useFormat } from '../../i18n/format.ts';
import { LOCALES, language } from '../../i18n/language.ts';
import { useDebounced } from '../editor-context.ts';
import { useTriggerText } from './messages.ts';

const REFRESH_MS = 10_000;

/** The server works the times out, so these are the ones that it will keep. */
export function NextRuns(typed: { schedule: string; timezone: string }) {
  const text = useTriggerText();
  const format = useFormat();
  const locale = LOCALES[language.useValue()];
  const query = { schedule: useDebounced(typed.schedule, 250), timezone: useDebounced(typed.timezone, 250) };
  const options = { placeholderData: keepPreviousData, refetchInterval: REFRESH_MS };
  const { data } = useApi('GET /api/editor/schedule', { query }, options);
  if (!data?.timezone) return null;
  const inZone = new Intl.DateTimeFormat(locale, {
    ...({ weekday: 'short', month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit' } as const),
    second: data.next.some((time) => new Date(time).getUTCSeconds() > 0) ? '2-digit' : undefined,
    hourCycle: 'h23',
    timeZone: data.timezone,
  });
  const title = text.nextRuns(data.timezone);
  return (
    <div className="rounded-lg border bg-subtle p-2.5 text-xs">
      <p className="mb-1 font-medium">{title}</p>
      <ol aria-label={title} className="flex flex-col gap-0.5 tabular-nums">
        {data.next.map((time) => (
          <li key={time} className="flex justify-between gap-2">
            <time dateTime={time}>{inZone.format(new Date(time))}</time>
            <span className="text-muted">{format.relative(time)}</span>
          </li>
        ))}
      </ol>
    </div>
  );
}
