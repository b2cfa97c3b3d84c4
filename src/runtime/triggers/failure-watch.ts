import type { PatchbayError } from '../../base/errors.ts';
import type { RunObserver } from '../../calls/call.ts';
import { changeState, readStates } from '../../store/triggers.ts';
import type { Runtime } from '../runtime.ts';
import { type Failures, toolFailing, toolRecovered } from './events.ts';
import { type Firing, fire, prepareFiring, startedByEvent } from './fire.ts';
import { hears, type LiveTrigger } from './live-trigger.ts';

const DEFAULT_AFTER = 3;
/** A failing tool has recovered once no call has failed for this long after a success. One that flaps gives one alert. */
const SETTLE_MS = 2000;
const KINDS_OF_ERROR = 10;
const LONGEST_MESSAGE = 500;
/** Outcomes are kept while the store is away, up to this many for a tool. */
const MOST_UNSTORED = 10_000;

/** These say something of the caller or their answer, and nothing of the tool. */
const NEVER_FAILURES = new Set(['invalid_arguments', 'declined', 'expired', 'missing_capability', 'not_connected']);
const REFUSALS = new Set(['rate_limited', 'overloaded', 'forbidden', 'unauthorized', 'store_unavailable']);
const isFailure = ({ code, step }: PatchbayError): boolean =>
  !NEVER_FAILURES.has(code) && (step !== undefined || !REFUSALS.has(code));

interface CallEnd {
  at: number;
  error?: { code: string; message: string; run: string };
}

interface Unstored {
  server: string;
  tool: string;
  ends: CallEnd[];
}

/** Counts each tool's failures in a row across all processes, for `tool.failing` and `tool.recovered`. */
export class FailureWatch {
  triggers: LiveTrigger[] = [];
  readonly #runtime: Runtime;
  readonly #unstored = new Map<string, Unstored>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** On every call's path, so it only takes a note. */
  readonly observe: RunObserver = (run, { status, error }) => {
    const failed = status === 'error' && !!error && isFailure(error);
    if (!failed && status !== 'ok') return;
    if (!('listing' in run.operation) || run.record.facts?.debug || startedByEvent(run.call.client)) return;
    const { serverId: server, tool } = run;
    const key = `${server}/${tool}`;
    const unstored = this.#unstored.get(key) ?? { server, tool, ends: [] };
    const { ends } = unstored;
    if (ends.length === 0) this.#unstored.set(key, unstored);
    if (ends.length >= MOST_UNSTORED) return;
    if (failed) {
      // What came back for one person's own credential is for that person alone.
      const told = run.personal ? error.code : error.message;
      const shown = this.#runtime.secrets.mask(String(run.sensitive?.hide(told) ?? told));
      ends.push({ at: Date.now(), error: { code: error.code, message: shown.slice(0, LONGEST_MESSAGE), run: run.id } });
    } else if (ends.length === 0 || ends.at(-1)?.error) ends.push({ at: Date.now() });
  };

  /** Adds what this process has seen to the shared counts. What loses a race is added in the next pass. */
  async pass(): Promise<void> {
    const stored = await readStates<Failures>(this.#runtime.store.db, 'failures');
    for (const key of new Set([...stored.keys(), ...this.#unstored.keys()])) {
      const before = stored.get(key);
      const unstored = this.#unstored.get(key);
      const { server, tool } = (unstored ?? before) as Unstored;
      const ends = [...(unstored?.ends ?? [])];
      if (!(await this.#apply(key, before, { server, tool, ends }))) continue;
      unstored?.ends.splice(0, ends.length);
      if (unstored?.ends.length === 0) this.#unstored.delete(key);
    }
  }

  async #apply(key: string, before: Failures | undefined, { server, tool, ends }: Unstored): Promise<boolean> {
    const runtime = this.#runtime;
    const listening = this.triggers.filter((trigger) => hears(trigger, server, tool));
    const firings: (Firing | undefined)[] = [];
    const reached = (count: number) => listening.filter((trigger) => this.#threshold(trigger, listening) <= count);
    let failures = before;
    for (const { at, error } of listening.length > 0 ? ends : []) {
      if (error)
        failures = withFailure(failures ?? { server, tool, count: 0, since: at, errors: [], failedAt: at }, at, error);
      else if (!failures || at < failures.failedAt) continue;
      else if (reached(failures.count).length === 0) failures = undefined;
      else failures = { ...failures, succeededAt: failures.succeededAt ?? at };
    }
    const told = reached(before?.count ?? 0);
    const settled = failures?.succeededAt !== undefined && Date.now() - failures.succeededAt > SETTLE_MS;
    for (const trigger of failures ? reached(failures.count) : []) {
      const { on } = trigger.settings;
      const describe = on === 'tool.failing' ? !told.includes(trigger) && toolFailing : settled && toolRecovered;
      if (describe) firings.push(prepareFiring(runtime, trigger, describe(runtime.baseUrl, failures as Failures)));
    }
    const after = settled || listening.length === 0 ? undefined : failures;
    if (JSON.stringify(after) === JSON.stringify(before) && firings.length === 0) return true;
    return fire(runtime, changeState('failures', key, before, after), firings);
  }

  /** Without its own `after`, a recovery follows the alert of its file. */
  #threshold({ settings, server }: LiveTrigger, listening: LiveTrigger[]): number {
    const alert = listening.find((other) => other.server === server && other.settings.on === 'tool.failing');
    return settings.after ?? (settings.on === 'tool.recovered' ? alert?.settings.after : undefined) ?? DEFAULT_AFTER;
  }
}

/** Messages that differ only in their numbers are one error. */
const shapeOf = (message: string): string => message.replace(/\d+/g, '0');

function withFailure(failures: Failures, at: number, error: NonNullable<CallEnd['error']>): Failures {
  const same = failures.errors.find(({ message }) => shapeOf(message) === shapeOf(error.message));
  const others = failures.errors.filter((other) => other !== same).slice(0, KINDS_OF_ERROR - 1);
  const errors = [{ ...error, count: (same?.count ?? 0) + 1 }, ...others].sort((a, b) => b.count - a.count);
  const failedAt = Math.max(at, failures.failedAt);
  return { ...failures, count: failures.count + 1, errors, failedAt, succeededAt: undefined };
}
