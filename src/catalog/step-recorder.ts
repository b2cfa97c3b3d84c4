import type { PatchbayError } from '../base/errors.ts';
import type { Limits } from '../base/limits.ts';
import type { StepStatus, StepTrace } from '../engine/run-host.ts';
import type { Step } from '../engine/step-kind.ts';
import type { ShortenedValue, StepRecord } from '../store/run-record.ts';
import type { Run } from './run.ts';

const SHOWN_OF_A_LONG_VALUE = 2000;

export const millisecondsSince = (began: number): number => Math.round((performance.now() - began) * 1000) / 1000;

/** Builds the `steps` of one record from the engine's events, as JSON, within the record's limits. */
export class StepRecorder {
  readonly #limits: Limits;
  readonly #run: Pick<Run, 'sensitive'>;
  readonly #steps: RecordedStep[] = [];
  #characters = 0;

  constructor(limits: Limits, run: Pick<Run, 'sensitive'>) {
    this.#run = run;
    this.#limits = limits;
  }

  get count(): number {
    return this.#steps.length;
  }

  start(step: Step, items: readonly number[]): StepTrace {
    const recorded = new RecordedStep(step, items, this);
    this.#steps.push(recorded);
    return recorded;
  }

  serialise(value: unknown): string {
    this.#run.sensitive?.learn(value);
    if (this.#characters > this.#limits.recordSteps) return shortened({ limit: 'recordSteps' });
    const json = JSON.stringify(value) ?? 'null';
    const kept =
      json.length > this.#limits.recordValue
        ? shortened({ limit: 'recordValue', characters: json.length, start: json.slice(0, SHOWN_OF_A_LONG_VALUE) })
        : json;
    // A long value counts in full, which bounds the time spent here as well as the record's size.
    this.#characters += Math.min(json.length, this.#limits.recordSteps / 8);
    return kept;
  }

  toJson(): string {
    return this.#steps.length === 0 ? '[]' : `[${this.#steps.map((step) => step.toJson()).join(',')}]`;
  }
}

const shortened = ($shortened: ShortenedValue['$shortened']): string => JSON.stringify({ $shortened });

type Facts = Partial<Omit<StepRecord, 'startedAt'>>;

const openings = new WeakMap<Step, string>();

class RecordedStep implements StepTrace {
  readonly #step: Step;
  readonly #recorder: StepRecorder;
  readonly #startedAt = Date.now();
  readonly #began = performance.now();
  #attemptOffset = 0;
  #status: StepRecord['status'] = 'running';
  #durationMs: number | null = null;
  #inputValue: unknown = null;
  #input = 'null';
  #output = 'null';
  #facts: Facts | undefined;

  constructor(step: Step, items: readonly number[], recorder: StepRecorder) {
    this.#step = step;
    this.#recorder = recorder;
    if (items.length > 0) this.#facts = { items: [...items] };
  }

  input(input: unknown): void {
    this.#inputValue = input;
    this.#input = this.#recorder.serialise(input);
  }

  retrying(error: PatchbayError, pauseMs: number): void {
    const elapsed = millisecondsSince(this.#began);
    const startedAt = new Date(this.#startedAt + this.#attemptOffset).toISOString();
    const attempt = {
      startedAt,
      durationMs: Math.max(0, elapsed - this.#attemptOffset),
      pauseMs,
      error: error.toJSON(),
    };
    this.note({ retries: [...(this.#facts?.retries ?? []), attempt] });
    this.#attemptOffset = elapsed + pauseMs;
  }

  log(line: string): void {
    this.#facts ??= {};
    this.#facts.logs ??= [];
    this.#facts.logs.push(line);
  }

  note(facts: Facts): void {
    this.#facts = { ...this.#facts, ...facts };
  }

  end(status: StepStatus, output: unknown, error?: PatchbayError): void {
    this.#status = status;
    this.#durationMs = millisecondsSince(this.#began);
    this.#output = output === this.#inputValue ? this.#input : this.#recorder.serialise(output);
    this.#inputValue = null;
    if (error) this.note({ error: error.toJSON() });
  }

  toJson(): string {
    const attempts = this.#status === 'skipped' || this.#facts?.cached ? 0 : 1 + (this.#facts?.retries?.length ?? 0);
    const timing = `"startedAt":${this.#startedAt},"durationMs":${this.#durationMs},"attempts":${attempts}`;
    const facts = this.#facts ? `,${JSON.stringify(this.#facts).slice(1)}` : '}';
    return `${opening(this.#step)},"status":"${this.#status}",${timing},"input":${this.#input},"output":${this.#output}${facts === ',}' ? '}' : facts}`;
  }
}

function opening(step: Step): string {
  let json = openings.get(step);
  if (json === undefined) {
    json = JSON.stringify({ id: step.id, kind: step.kind, path: step.path }).slice(0, -1);
    openings.set(step, json);
  }
  return json;
}
