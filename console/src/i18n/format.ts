import { LOCALES, language } from './language.ts';

type Moment = number | string;

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

function createFormats(locale: string) {
  const whole = new Intl.NumberFormat(locale);
  const short = new Intl.NumberFormat(locale, { notation: 'compact', maximumFractionDigits: 1 });
  const rounded = new Intl.NumberFormat(locale, { maximumSignificantDigits: 3 });
  const percent = new Intl.NumberFormat(locale, { style: 'percent', maximumFractionDigits: 1 });
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  const clock = { hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' } as const;
  const time = new Intl.DateTimeFormat(locale, clock);
  const dayTime = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', ...clock });
  const dateTime = new Intl.DateTimeFormat(locale, { year: 'numeric', month: 'short', day: 'numeric', ...clock });
  return {
    number: (value: number) => whole.format(value),
    compact: (value: number) => short.format(value),
    percent: (share: number) => percent.format(share),
    time: (at: Moment) => time.format(new Date(at)),
    dayTime: (at: Moment) => dayTime.format(new Date(at)),
    dateTime: (at: Moment) => dateTime.format(new Date(at)),
    relative(at: Moment): string {
      const ms = new Date(at).getTime() - Date.now();
      const [unit, size] = UNITS.find(([, length]) => Math.abs(ms) >= length) ?? ['second', 1000];
      return relative.format(Math.round(ms / size), unit);
    },
    duration(ms: number): string {
      if (ms < 0.01) return '<0.01 ms';
      if (ms < 1) return `${Number(ms.toFixed(2))} ms`;
      if (ms < 1000) return `${rounded.format(ms)} ms`;
      if (ms < 60_000) return `${rounded.format(ms / 1000)} s`;
      return ms < 3_600_000 ? `${rounded.format(ms / 60_000)} min` : `${rounded.format(ms / 3_600_000)} h`;
    },
  };
}

const FORMATS = { en: createFormats(LOCALES.en), zh: createFormats(LOCALES.zh) };

/** Numbers, times and durations in the chosen language. */
export const useFormat = () => FORMATS[language.useValue()];
