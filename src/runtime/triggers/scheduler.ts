import type { PlainObject } from '../../base/exact-json.ts';
import { backlogOf, type Claim, changeState, readStates } from '../../store/triggers.ts';
import type { Schedule } from '../../workflow/definition/schedule.ts';
import type { Runtime } from '../runtime.ts';
import { fire, prepareFiring } from './fire.ts';
import type { LiveTrigger } from './live-trigger.ts';

/** Where a schedule stands. Whichever process moves it on stores the run, so each time fires once. */
interface Position {
  /** The cron line and the zone. A changed schedule starts afresh. */
  line: string;
  /** Every time up to this one has been dealt with. */
  done: number;
  /** Up to here some process was serving, so the times after `done` are held up and not missed. */
  watched: number;
  /** The latest run. */
  run?: string;
}

/** A time that is held up for less than this, as by a replica that died with the run before, still gets its own run. */
const HELD_UP_MS = 60_000;
/** Timers stand still while a machine sleeps, so the clock is read this often. */
const LONGEST_WAIT_MS = 10_000;

export const scheduleEvent = (time: number, missed: boolean): PlainObject => ({
  type: 'schedule',
  time: new Date(time).toISOString(),
  missed,
});

const positionOf = async ({ store }: Runtime, id: string): Promise<Position | undefined> =>
  (await readStates<Position>(store.db, 'schedule', id)).get(id);

/** Fires one schedule, in step with every other process that has it. */
export class Scheduler {
  /** Replaced when the file changes in other ways than its schedule. */
  trigger: LiveTrigger;
  readonly #runtime: Runtime;
  readonly #schedule: Schedule;
  readonly #since = Date.now();
  #dueAt = 0;

  constructor(runtime: Runtime, trigger: LiveTrigger, schedule: Schedule) {
    this.#runtime = runtime;
    this.trigger = trigger;
    this.#schedule = schedule;
  }

  /** Gives the wait before the next pass. */
  async pass(): Promise<number> {
    const now = Date.now();
    if (now < this.#dueAt || this.#runtime.durable.draining) return this.#untilDue();
    const { db } = this.#runtime.store;
    const line = lineOf(this.#schedule);
    const position = await positionOf(this.#runtime, this.trigger.id);
    if (position?.line !== line) {
      const done = Math.max(now, position?.done ?? 0);
      await this.#move(position, { line, done, watched: done })(db);
      return 0;
    }
    this.#dueAt = this.#schedule.after(position.done);
    if (now < this.#dueAt) return this.#untilDue();

    const going = await backlogOf(db, this.trigger.callerId);
    if (going.runs === 0) return this.#fire(position, now).then(() => 0);
    const unwatched = this.#schedule.after(position.watched);
    if (unwatched <= now && unwatched >= this.#since) await this.#move(position, { ...position, watched: now })(db);
    return Math.min(1000, Math.max(25, (now - going.since) / 10));
  }

  /** For a trigger that is removed or disabled, so that it has missed nothing when it comes back. */
  async forget(): Promise<void> {
    await this.#move(await positionOf(this.#runtime, this.trigger.id), undefined)(this.#runtime.store.db);
  }

  async #fire(position: Position, now: number): Promise<void> {
    const due = this.#dueAt;
    const wasWatched = due <= position.watched || due >= this.#since;
    const missed = !wasWatched || now - due > HELD_UP_MS || (await this.#overran(position, due));
    const time = missed ? Math.max(due, this.#schedule.latestBy(now)) : due;
    const wanted = !missed || this.trigger.settings.catchUp;
    const firing = wanted ? prepareFiring(this.#runtime, this.trigger, scheduleEvent(time, missed)) : undefined;
    const next = { line: position.line, done: time, watched: Math.max(time, position.watched), run: firing?.id };
    await fire(this.#runtime, this.#move(position, next), [firing]);
  }

  /** Whether the run before was itself too slow for the schedule. Giving each time its run would then never catch up. */
  async #overran({ run, done }: Position, due: number): Promise<boolean> {
    const record = run === undefined ? undefined : await this.#runtime.store.runs.get(run);
    return !!record && !record.resumed && record.status !== 'interrupted' && (record.durationMs ?? 0) > due - done;
  }

  #move(from: Position | undefined, to: Position | undefined): Claim {
    return changeState('schedule', this.trigger.id, from, to);
  }

  #untilDue(): number {
    return this.#runtime.durable.draining ? LONGEST_WAIT_MS : Math.min(LONGEST_WAIT_MS, this.#dueAt - Date.now());
  }
}

export const lineOf = ({ line, timezone }: Schedule): string => `${line} ${timezone}`;

/** For a run outside the schedule. It fails if a run is going, or if the schedule fires meanwhile. */
export async function claimExtraRun(runtime: Runtime, { id, callerId }: LiveTrigger, run: string): Promise<Claim> {
  const position = await positionOf(runtime, id);
  const move = changeState('schedule', id, position, { line: '', done: 0, watched: 0, ...position, run });
  return async (transaction) => (await move(transaction)) && (await backlogOf(transaction, callerId)).runs === 0;
}
