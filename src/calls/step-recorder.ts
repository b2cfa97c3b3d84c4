import { performance } from 'node:perf_hooks';
import type { ErrorData, PatchbayError } from '../base/errors.ts';
import { parseJson, writeJson } from '../base/exact-json.ts';
import { JsonPieces, unparsed } from '../base/json-text.ts';
import type { Limits } from '../base/limits.ts';
import type { ShortenedValue, StepRecord } from '../store/run-record.ts';
import type { BodyWriter } from '../store/run-row.ts';
import { millisecondsSince } from '../store/run-row.ts';
import type { StepStatus, StepTrace } from '../workflow/engine/run-host.ts';
import type { Step } from '../workflow/engine/step-kind.ts';
import type { Run } from './run.ts';
import type { SensitiveFields } from './sensitive.ts';

const SHOWN_OF_A_LONG_VALUE = 2000;
const LONGEST_SECRET = 20_000;
/** About what a step takes in a record, without its values. */
const STEP_CHARACTERS = 160;
const LONGEST_ESCAPE = 6;
const PACKED_AT_ONCE = 256;
const NO_ROOM = '[shortened: the record is past limits.recordSteps]';

/** A step's part of a record, to be put back when its run is resumed. */
export interface KeptStep {
  startedAt: number;
  durationMs: number;
  input: string;
  facts: Facts | undefined;
  /** The JSON of the steps inside it. */
  inner: string[];
}

type Written = JsonPieces | string;

/** Without a writer it is whole, as a checkpoint needs it. */
const jsonOf = (written: Written, writer?: BodyWriter): string =>
  typeof written === 'string' ? written : (writer?.write(written.pieces) ?? written.text);

type RecordedRun = Pick<Run, 'sensitive' | 'mask' | 'journal'>;

/** Builds the `steps` of one record from the engine's events, as JSON, within the record's limits. */
export class StepRecorder {
  readonly #limits: Limits;
  readonly #run: RecordedRun;
  /** Each is a step, or the JSON of several that have ended. */
  readonly #parts: (RecordedStep | string)[] = [];
  #packed = 0;
  #characters = 0;
  count = 0;
  /** How many steps ran after the record was full. */
  omitted = 0;

  constructor(limits: Limits, run: RecordedRun) {
    this.#run = run;
    this.#limits = limits;
  }

  start(step: Step, items: readonly number[]): StepTrace {
    const recorded = new RecordedStep(step, items, this);
    if (this.count * STEP_CHARACTERS < this.#limits.recordSteps) {
      this.#parts.push(recorded);
      // A checkpoint needs to tell which steps are inside its own.
      if (++this.count % PACKED_AT_ONCE === 0 && !this.#run.journal) this.#pack();
    } else this.omitted++;
    return recorded;
  }

  serialise(value: unknown): Written {
    this.#run.sensitive?.learn(value);
    if (this.#characters > this.#limits.recordSteps) return shortened({ limit: 'recordSteps' });
    const json = new JsonPieces(value);
    const { recordValue } = this.#limits;
    const least = json.leastLength;
    const length = least * LONGEST_ESCAPE > recordValue ? json.text.length : least;
    const kept =
      length > recordValue
        ? shortened({ limit: 'recordValue', characters: length, start: this.#startOf(json.text) })
        : json;
    // A long value counts in full, which bounds the time spent here as well as the record's size.
    this.#characters += Math.min(length, this.#limits.recordSteps / 8);
    return kept;
  }

  get sensitive(): RecordedRun['sensitive'] {
    return this.#run.sensitive;
  }

  /** Masked first, since a cut could leave the start of a secret. */
  #startOf(json: string): string {
    return this.#run.mask.text(json.slice(0, SHOWN_OF_A_LONG_VALUE + LONGEST_SECRET)).slice(0, SHOWN_OF_A_LONG_VALUE);
  }

  /** Counts an error or a log line against the record's limit. False once there is no room. */
  hasRoomFor(value: unknown): boolean {
    if (this.#characters > this.#limits.recordSteps) return false;
    this.#characters += JSON.stringify(value).length;
    return true;
  }

  keep(trace: StepTrace): KeptStep {
    const step = trace as RecordedStep;
    const at = step.nests ? this.#parts.lastIndexOf(step) : -1;
    return step.keep(at < 0 ? [] : (this.#parts.slice(at + 1) as RecordedStep[]));
  }

  restore(trace: StepTrace, kept: KeptStep): void {
    this.#characters += kept.inner.reduce((sum, json) => sum + json.length, kept.input.length);
    (trace as RecordedStep).restore(kept);
  }

  backdate(trace: StepTrace, startedAt: number): void {
    (trace as RecordedStep).backdate(startedAt);
  }

  toJson(writer: BodyWriter): string {
    const json = this.#parts.map((part) => (typeof part === 'string' ? part : part.toJson(writer)));
    return json.length === 0 ? '[]' : `[${json.join(',')}]`;
  }

  /**
   * Turns the recent steps that have ended into text, so that a long run does not hold many thousands of small objects
   * for the collector to move.
   */
  #pack(): void {
    const ended: string[] = [];
    const flush = () => ended.length > 0 && this.#parts.push(ended.splice(0).join(','));
    for (const step of this.#parts.splice(this.#packed) as RecordedStep[]) {
      if (step.ended) ended.push(step.toJson());
      else {
        flush();
        this.#parts.push(step);
      }
    }
    flush();
    this.#packed = this.#parts.length;
  }
}

const shortened = ($shortened: ShortenedValue['$shortened']): string => JSON.stringify({ $shortened });

type Facts = Partial<Omit<StepRecord, 'startedAt'>>;

class RecordedStep implements StepTrace {
  readonly #step: Step;
  readonly #items: readonly number[];
  readonly #recorder: StepRecorder;
  #startedAt = Date.now();
  #began = performance.now();
  #attemptOffset = 0;
  #status: StepRecord['status'] = 'running';
  #durationMs: number | null = null;
  #inputValue: unknown = null;
  #input: Written = 'null';
  #output: Written = 'null';
  #facts: Facts | undefined;
  #inner: string[] | undefined;

  constructor(step: Step, items: readonly number[], recorder: StepRecorder) {
    this.#step = step;
    this.#recorder = recorder;
    this.#items = items;
  }

  get nests(): boolean {
    return this.#step.nests;
  }

  get ended(): boolean {
    return this.#status !== 'running' && this.#status !== 'waiting';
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
      error: this.#recorded(error),
    };
    this.note({ retries: [...(this.#facts?.retries ?? []), attempt] });
    this.#attemptOffset = elapsed + pauseMs;
  }

  log(line: string): void {
    this.#facts ??= {};
    this.#facts.logs ??= [];
    const kept = this.#recorder.hasRoomFor(line) ? line : NO_ROOM;
    if (kept !== NO_ROOM || this.#facts.logs.at(-1) !== NO_ROOM) this.#facts.logs.push(kept);
  }

  note(facts: Facts): void {
    this.#facts = { ...this.#facts, ...facts };
  }

  waiting(waiting: boolean): void {
    if (this.#durationMs === null) this.#status = waiting ? 'waiting' : 'running';
  }

  /** `later` are the steps that began after this one, inside it or beside it. */
  keep(later: RecordedStep[]): KeptStep {
    const isInside = (other: RecordedStep): boolean =>
      other.#step.path.startsWith(`${this.#step.path}.`) &&
      this.#items.every((item, depth) => other.#items[depth] === item);
    const inner = later.filter(isInside).map((step) => step.toJson());
    const durationMs = millisecondsSince(this.#began);
    return { startedAt: this.#startedAt, durationMs, input: jsonOf(this.#input), facts: this.#facts, inner };
  }

  restore({ startedAt, durationMs, input, facts, inner }: KeptStep): void {
    this.#startedAt = startedAt;
    this.#durationMs = durationMs;
    this.#input = input;
    this.#inputValue = undefined;
    this.#facts = facts;
    if (inner.length > 0) this.#inner = inner;
  }

  backdate(startedAt: number): void {
    this.#began -= this.#startedAt - startedAt;
    this.#startedAt = startedAt;
  }

  end(status: StepStatus, output: unknown, error?: PatchbayError): void {
    this.#status = status;
    this.#durationMs ??= millisecondsSince(this.#began);
    if (this.#recorder.sensitive) this.#follow(this.#recorder.sensitive, output);
    this.#output =
      output === this.#inputValue
        ? this.#input
        : this.#recorder.serialise((output && this.#step.action.recorded?.(unparsed(output))) ?? output);
    this.#inputValue = null;
    if (error) this.note({ error: this.#recorded(error) });
  }

  /** Follows sensitive values from the step's input to what it made of them. */
  #follow(sensitive: SensitiveFields, output: unknown): void {
    // A resumed step has only its recorded input.
    const input = this.#inputValue ?? parseJson(jsonOf(this.#input));
    const { derives, source } = this.#step.action;
    if (derives) sensitive.learnDerived(input, [output, this.#facts?.logs], source);
    else sensitive.learnRows(input, output);
  }

  #recorded(error: PatchbayError): ErrorData {
    return this.#recorder.hasRoomFor(error) ? error.toJSON() : { code: error.code, message: NO_ROOM };
  }

  toJson(writer?: BodyWriter): string {
    const attempts = this.#status === 'skipped' || this.#facts?.cached ? 0 : 1 + (this.#facts?.retries?.length ?? 0);
    const { id, kind, path } = this.#step;
    const fields = writeJson({
      id,
      kind,
      path,
      items: this.#items.length > 0 ? this.#items : undefined,
      status: this.#status,
      startedAt: this.#startedAt,
      durationMs: this.#durationMs,
      attempts,
      ...this.#facts,
    });
    const json = `${fields.slice(0, -1)},"input":${jsonOf(this.#input, writer)},"output":${jsonOf(this.#output, writer)}}`;
    return this.#inner ? [json, ...this.#inner].join(',') : json;
  }
}
