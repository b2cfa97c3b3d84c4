import type { ErrorCode, PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject, writeJson } from '../base/exact-json.ts';
import { JsonPieces } from '../base/json-text.ts';
import type { Mask } from '../base/secrets.ts';
import type { RunStatus, ShortenedValue } from '../store/run-record.ts';
import {
  argumentsIn,
  BodyWriter,
  compactBody,
  millisecondsSince,
  PREVIEW_CHARACTERS,
  previewOf,
  SHORT_BODY,
  shortHead,
  wholeBody,
} from '../store/run-row.ts';
import type { NewRunRow } from '../store/tables.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import { ADMITS_MORE } from '../workflow/json-schema/open-ended.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { Run, RunServices } from './run.ts';
import { SensitiveFields } from './sensitive.ts';
import { StepRecorder } from './step-recorder.ts';

/** Storing a long record again before each of its many writes would take quadratic time. */
const STORED_BEFORE_EVERY_WRITE = { upToSteps: 50, thenEveryMs: 1000 };
const LONG_REQUEST = 100_000;
/** A call that is refused before any step keeps no more than this, so that refusals cannot fill the store. */
const LONGEST_REFUSED = 32_000;
const REFUSALS: readonly ErrorCode[] = [
  'rate_limited',
  'overloaded',
  'limit_exceeded',
  'store_unavailable',
  'unauthorized',
  'forbidden',
  'unknown_tool',
  'not_found',
  'invalid_arguments',
  'missing_capability',
];

/** The part of a run that is recorded. It gathers the record, masks it and stores it. */
export class RunRecorder {
  readonly #run: Run;
  readonly #services: Pick<RunServices, 'store'>;
  #steps: StepRecorder | undefined;
  #facts: PlainObject | undefined;
  #sensitive: SensitiveFields | undefined;
  #storedAt = 0;
  /** The stored record is missing, or is wrong about whether the run waits. */
  #stale = true;
  #stored: Promise<void> | undefined;
  #lastStored: Promise<void> | undefined;
  #wrote = false;
  #ended = false;

  constructor(run: Run, services: Pick<RunServices, 'store'>) {
    const { draft, parent, resumed } = run.call;
    this.#run = run;
    this.#services = services;
    if (draft !== undefined || parent?.run.record.facts?.debug) this.note({ debug: true });
    if (resumed?.count) this.note({ resumed: resumed.count });
    const unknown = unknownArguments(run);
    if (unknown) this.note({ unknownArguments: unknown });
    this.#sensitive = parent?.run.sensitive;
    if (!run.call.sensitive?.length && !run.rules.some(({ sensitive }) => sensitive)) return;
    const fields = this.hideFields([run.call, ...run.rules].flatMap(({ sensitive }) => sensitive ?? []));
    // Values pass both ways between a run and those that called it, so they all mask the same fields.
    for (const { record } of parent?.run.lineage ?? []) record.#sensitive = fields;
  }

  /** Made on first use, since a hosted tool or a handler has none. */
  get steps(): StepRecorder {
    this.#steps ??= new StepRecorder(this.#run.limits, this.#run);
    return this.#steps;
  }

  /** Extra fields of the record, such as `resultShortened`. */
  get facts(): Readonly<PlainObject> | undefined {
    return this.#facts;
  }

  get sensitive(): SensitiveFields | undefined {
    return this.#sensitive;
  }

  /** When the record was last stored unfinished; 0 if never. */
  get storedAt(): number {
    return this.#storedAt;
  }

  /** On the root: the latest storing of its unfinished record, or of one of a run that it called. */
  get lastStored(): Promise<void> | undefined {
    return this.#lastStored;
  }

  /** A write has begun. */
  get wrote(): boolean {
    return this.#wrote;
  }

  get ended(): boolean {
    return this.#ended;
  }

  note(facts: PlainObject): void {
    this.#facts = { ...this.#facts, ...facts };
  }

  hideFields(names: string[]): SensitiveFields {
    this.#sensitive ??= new SensitiveFields();
    return this.#sensitive.add(names);
  }

  markStale(): void {
    this.#stale = true;
  }

  markWrote(): void {
    this.#wrote = true;
  }

  /** From now on only the final record is stored. */
  markEnded(): void {
    this.#ended = true;
  }

  /** Resolves once a crash could no longer hide the write: the run, those that called it and its checkpoint are stored. */
  async storeBeforeWrite(origin: StepContext): Promise<void> {
    const { upToSteps, thenEveryMs } = STORED_BEFORE_EVERY_WRITE;
    const isScriptsFirst = !this.#wrote && this.#run.call.parent?.run.operation.callsAsCaller;
    if (isScriptsFirst) this.note({ wroteForScript: true });
    await this.#retryingIfHeld(async () => {
      const due =
        isScriptsFirst || !this.#stored || this.steps.count <= upToSteps || Date.now() - this.#storedAt > thenEveryMs;
      await Promise.all([
        this.#run.call.parent?.context.beginWrite(),
        due ? this.storeAsRunning() : this.#wrote || this.#stored,
      ]);
      await this.#run.journal?.beforeWrite(origin);
    });
    this.#wrote = true;
  }

  async storeAsRunning(): Promise<void> {
    const run = this.#run;
    if (this.#ended || run.journal?.suspended) return;
    this.#storedAt = Date.now();
    this.#stale = false;
    this.#stored = this.#services.store.writer.save(
      this.#toRow(run.waiting ? 'waiting' : 'running', undefined, undefined),
    );
    run.root.record.#lastStored = this.#stored;
    return this.#stored;
  }

  /** A long record is left to the runner's timer, so that many questions in turn do not each store all of it. */
  async storeAsWaiting(): Promise<void> {
    this.#stale = true;
    if (this.#storedAt === 0 || this.steps.count <= STORED_BEFORE_EVERY_WRITE.upToSteps) await this.storeAsRunning();
  }

  /** A failure is ignored here: the record that counts is the final one, whose failure is reported. */
  storeIfStale(): void {
    if (this.#stale) this.storeAsRunning().catch(() => {});
  }

  /** Resolves once the final record is committed. */
  storeFinal(
    status: RunStatus,
    result: unknown,
    resultJson: JsonPieces,
    error: PatchbayError | undefined,
  ): Promise<void> {
    const { writer } = this.#services.store;
    this.#sensitive?.learn(result);
    const row = this.#toRow(status, resultJson, error);
    const saved = this.#retryingIfHeld(() => writer.save(row));
    if (this.#storedAt > 0) saved.catch(() => writer.saveEventually(row));
    return saved;
  }

  #retryingIfHeld(store: () => Promise<void>): Promise<void> {
    return this.#run.owned?.retryDuringOutage(store) ?? store();
  }

  /** The record as it stands, masked and ready to store. */
  #toRow(status: RunStatus, resultJson: JsonPieces | undefined, error: PatchbayError | undefined): NewRunRow {
    const run = this.#run;
    const { store } = this.#services;
    const { call, recordMask: mask } = run;
    if (run.personal && !this.#facts?.personal) this.note({ personal: true });
    this.#sensitive?.learn(call.args);
    if (this.#steps?.omitted) this.note({ stepsOmitted: this.#steps.omitted });
    const refused = !!error && !this.#steps?.count && REFUSALS.includes(error.code);
    const requestJson = call.requestJson ?? new JsonPieces(run.request);
    const isLong = typeof requestJson !== 'string' && requestJson.leastLength > LONG_REQUEST;
    const writer = new BodyWriter();
    const isTooLong = (json: JsonPieces): boolean => refused && json.text.length > LONGEST_REFUSED;
    let result = 'null';
    if (resultJson && !this.#facts?.resultOf)
      result = isTooLong(resultJson) ? writeJson(shortened(resultJson.text.length)) : writer.write(resultJson.pieces);
    let request: string;
    if (typeof requestJson === 'string') request = requestJson;
    else if (isTooLong(requestJson)) {
      this.note({ requestShortened: true });
      request = shortRequest(run, requestJson.text.length, maskedPreview(run, mask, isLong));
    } else request = writer.write(requestJson.pieces);
    const written = writer.finish({ request, result, steps: this.#steps?.toJson(writer) ?? '[]', draft: call.draft });
    // Masks work on values, each in its own place.
    const isMasked = !!this.#sensitive || mask.mayFind(written);
    const body = isMasked ? mask.json(wholeBody(written)) : written;
    const running = status === 'running' || status === 'waiting';
    const listedFromBody =
      !running &&
      !this.#sensitive &&
      body.length <= SHORT_BODY &&
      !this.#facts?.requestShortened &&
      argumentsIn(run.request) === call.args;
    const head = writeJson({
      version: run.server?.version ?? null,
      caller: run.caller,
      client: call.client,
      argsPreview: listedFromBody ? undefined : maskedPreview(run, mask, isLong),
      error: error ?? (this.#facts || !listedFromBody ? null : undefined),
      ...this.#facts,
    });
    const row: NewRunRow = {
      id: run.id,
      server: run.serverId,
      called_on: call.calledOn ?? null,
      tool: run.tool,
      status,
      started_at: run.startedAt,
      duration_ms: running ? null : run.resumed ? Date.now() - run.startedAt : millisecondsSince(run.began),
      caller_id: run.caller.id,
      parent: call.parent?.run.id ?? null,
      conversation: call.conversation ?? null,
      // A durable run may outlive this process, so it is not for the recovery of records to end.
      owner: running && !run.isDurable ? store.backend.processTag : null,
      head: mask.json(head),
      body,
      settled: !running && this.#storedAt === 0 && !run.owned && !call.resumed,
    };
    const masked = this.#sensitive?.maskRow(row) ?? row;
    if (isMasked && masked.body.length > SHORT_BODY) masked.body = compactBody(masked.body);
    return refused && masked.head.length > LONGEST_REFUSED ? { ...masked, head: shortHead(masked.head) } : masked;
  }
}

const shortened = (characters: number, start?: string): ShortenedValue => ({
  $shortened: { limit: 'refused', characters, start },
});

function shortRequest({ request, tool }: Run, characters: number, preview: string): string {
  const method = previewOf(String((request as { method?: unknown }).method));
  return writeJson({ jsonrpc: '2.0', method, params: { name: tool, arguments: shortened(characters, preview) } });
}

/** Masked first, since a cut could leave the start of a secret. */
function maskedPreview({ sensitive, call: { args } }: Run, mask: Mask, long: boolean): string {
  const shown = sensitive?.hide(args) ?? args;
  return previewOf(mask.json(writeJson(long ? startOf(shown) : shown)));
}

/** Leaves out what a preview could never reach, which in a long request is nearly everything. */
function startOf(args: unknown): unknown {
  let left = PREVIEW_CHARACTERS;
  const start = (value: unknown): unknown => {
    if (left-- <= 0) return null;
    if (typeof value === 'string') return value.slice(0, LONG_REQUEST);
    if (Array.isArray(value)) return value.slice(0, left + 1).map(start);
    if (!isPlainObject(value)) return value;
    const keys = Object.keys(value).slice(0, left + 1);
    return Object.fromEntries(keys.map((key) => [key, start(value[key])]));
  };
  return start(args);
}

const MOST_UNKNOWN = { names: 10, characters: 64 };

const knownNames = new WeakMap<object, Set<string> | null>();

function namesIn(schema: PlainObject): Set<string> | null {
  const names = new Set(Object.keys(isPlainObject(schema.properties) ? schema.properties : {}));
  const takesAnything = names.size === 0 && schema.additionalProperties !== false;
  return takesAnything || ADMITS_MORE.some((keyword) => schema[keyword]) ? null : names;
}

/** The arguments that the tool's schema does not name. Most tools ignore them, so nothing else would tell. */
function unknownArguments({ operation, call }: Run): string[] | undefined {
  const schema = (operation as Partial<Tool>).listing?.inputSchema;
  if (!schema) return undefined;
  let known = knownNames.get(schema);
  if (known === undefined) {
    known = namesIn(schema);
    knownNames.set(schema, known);
  }
  if (!known) return undefined;
  let unknown: string[] | undefined;
  for (const name in call.args) {
    if (known.has(name)) continue;
    unknown ??= [];
    // A name that was cut could end in the start of a secret, which masking would miss.
    if (unknown.push(name.length > MOST_UNKNOWN.characters ? '…' : name) === MOST_UNKNOWN.names) break;
  }
  return unknown;
}
