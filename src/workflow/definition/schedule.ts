import { Cron } from 'croner';
import { messageOf } from '../../base/errors.ts';
import { suggestName } from '../../base/nearest-name.ts';

export interface ScheduleFault {
  key: 'schedule' | 'timezone';
  message: string;
  remedy: string;
}

const HOW = 'Write minute, hour, day, month and weekday, such as "0 7 * * 1-5". A sixth field, first, is the second.';

/** The times of a cron line in a time zone, as milliseconds since 1970. */
export class Schedule {
  readonly line: string;
  readonly timezone: string;
  readonly #cron: Cron;

  static read(line: string, timezone = 'UTC'): Schedule | ScheduleFault {
    try {
      new Intl.DateTimeFormat('en', { timeZone: timezone });
    } catch {
      const remedy = `Write a name such as Europe/Berlin. ${suggestName(timezone, Intl.supportedValuesOf('timeZone'))}`;
      return { key: 'timezone', message: `"${timezone}" is not a time zone.`, remedy: remedy.trimEnd() };
    }
    const fault = (cause: string): ScheduleFault => ({ key: 'schedule', message: `"${line}" ${cause}.`, remedy: HOW });
    // The library would take such a text as one date.
    if (line.includes(':')) return fault('is not a cron line');
    try {
      const schedule = new Schedule(line, timezone);
      return Number.isFinite(schedule.after(Date.now())) ? schedule : fault('names a time that never comes');
    } catch (error) {
      return fault(`is not a cron line: ${messageOf(error).replace(/^\w+: |\.$/g, '')}`);
    }
  }

  private constructor(line: string, timezone: string) {
    this.line = line;
    this.timezone = timezone;
    // As in Vixie cron, a time of day that is spelt out comes once on the day that the clocks change.
    this.#cron = new Cron(line.trim(), { timezone, mode: '5-or-6-parts', fixedTimeRule: 'no-wildcard' });
  }

  /** Infinity if there is none. */
  after(time: number): number {
    return this.#cron.nextRun(new Date(time))?.getTime() ?? Number.POSITIVE_INFINITY;
  }

  /** The last time that is not after this one. */
  latestBy(time: number): number {
    const nextSecond = new Date(Math.floor(time / 1000) * 1000 + 1000);
    return this.#cron.previousRuns(1, nextSecond)[0]?.getTime() ?? time;
  }

  upcoming(count: number): string[] {
    return this.#cron.nextRuns(count).map((time) => time.toISOString());
  }
}
