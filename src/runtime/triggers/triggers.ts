import { messageOf } from '../../base/errors.ts';
import { deleteReceiptsBefore } from '../../store/triggers.ts';
import type { EventName } from '../../workflow/definition/trigger-kinds.ts';
import type { Runtime } from '../runtime.ts';
import { FailureWatch } from './failure-watch.ts';
import { enabledTriggers, type LiveTrigger } from './live-trigger.ts';
import { announceOutages } from './outage-watch.ts';
import { QuestionWatch } from './question-watch.ts';
import { RECEIPTS_KEPT_MS } from './receipts.ts';
import { Repeater } from './repeater.ts';
import { lineOf, Scheduler } from './scheduler.ts';

const EVENTS_MS = 250;
const TIDY_MS = 3_600_000;

interface RunningSchedule {
  line: string;
  scheduler: Scheduler;
  repeater: Repeater;
}

/** Keeps the schedules and the watches for events in step with the live files. */
export class Triggers {
  readonly #runtime: Runtime;
  readonly #serves: boolean;
  readonly #schedules = new Map<string, RunningSchedule>();
  readonly #failures: FailureWatch;
  readonly #repeaters: Repeater[];
  #enabled: LiveTrigger[] = [];
  #stopping: Promise<unknown> = Promise.resolve();

  /** Unless it `serves`, as one client's stdio process does not, it only counts its own calls' failures. */
  constructor(runtime: Runtime, serves: boolean) {
    this.#runtime = runtime;
    this.#serves = serves;
    this.#failures = new FailureWatch(runtime);
    const questions = new QuestionWatch(runtime);
    const tidy = () => deleteReceiptsBefore(runtime.store.db, Date.now() - RECEIPTS_KEPT_MS).then(() => TIDY_MS);
    this.#repeaters = [this.#watch(() => this.#failures.pass(), 'tool.failing', 'tool.recovered')];
    if (!serves) return;
    this.#repeaters.push(
      this.#watch((triggers) => questions.pass(triggers), 'question.asked'),
      this.#watch((triggers) => announceOutages(runtime, triggers), 'service.down'),
      new Repeater(tidy, this.#report),
    );
  }

  /** Called after each change of the catalogue. */
  update(): void {
    const runtime = this.#runtime;
    this.#enabled = enabledTriggers(runtime.catalog);
    this.#failures.triggers = this.#listeningTo('tool.failing', 'tool.recovered');
    runtime.wrappers.configure({ events: this.#failures.triggers.length > 0 ? this.#failures.observe : undefined });
    if (!this.#serves) return;
    for (const [id, { line, scheduler, repeater }] of this.#schedules) {
      const trigger = this.#enabled.find((each) => each.id === id);
      if (trigger?.schedule && lineOf(trigger.schedule) === line) {
        scheduler.trigger = trigger;
        continue;
      }
      this.#schedules.delete(id);
      const stopped = repeater.stop().then(() => (trigger?.schedule ? undefined : scheduler.forget()));
      this.#stopping = Promise.all([this.#stopping, stopped.catch(this.#report)]).then(() => {});
    }
    for (const trigger of this.#enabled) {
      if (!trigger.schedule || this.#schedules.has(trigger.id)) continue;
      const scheduler = new Scheduler(runtime, trigger, trigger.schedule);
      const repeater = new Repeater(() => scheduler.pass(), this.#report);
      this.#schedules.set(trigger.id, { line: lineOf(trigger.schedule), scheduler, repeater });
    }
  }

  async close(): Promise<void> {
    const repeaters = [...this.#repeaters, ...[...this.#schedules.values()].map(({ repeater }) => repeater)];
    await Promise.all([this.#stopping, ...repeaters.map((repeater) => repeater.stop())]);
    // The last calls count too. An alert that they cause is run by the next process.
    if (this.#failures.triggers.length > 0) await this.#failures.pass().catch(this.#report);
  }

  #listeningTo(...events: EventName[]): LiveTrigger[] {
    return this.#enabled.filter(({ settings: { on } }) => on && events.includes(on));
  }

  /** The first pass waits too, since links need the address that is known once the server listens. */
  #watch(pass: (triggers: LiveTrigger[]) => Promise<void>, ...events: EventName[]): Repeater {
    const passIfHeard = async (): Promise<number> => {
      const listening = this.#listeningTo(...events);
      if (listening.length > 0) await pass(listening);
      return listening.length > 0 ? EVENTS_MS : 4 * EVENTS_MS;
    };
    return new Repeater(passIfHeard, this.#report, EVENTS_MS);
  }

  /** An outage is logged once, elsewhere. */
  readonly #report = (error: unknown): void => {
    const { store, log } = this.#runtime;
    log[store.writer.failure ? 'debug' : 'warn'](`Triggers could not be checked: ${messageOf(error)}`);
  };
}
