import type { Caller } from '../base/caller.ts';
import type { ErrorCode, PatchbayError } from '../base/errors.ts';
import { writeJson } from '../base/exact-json.ts';
import { isPlainObject } from '../base/plain-object.ts';
import type { Secrets } from '../base/secrets.ts';
import { argumentsIn, PREVIEW_CHARACTERS, previewOf, SHORT_BODY, shortHead } from '../store/run-head.ts';
import type { ClientInfo, RunStatus, ShortenedValue } from '../store/run-record.ts';
import type { NewRunRow } from '../store/tables.ts';
import type { Run } from './run.ts';
import type { RunnerParts } from './runner.ts';
import { millisecondsSince } from './step-recorder.ts';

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

/** A run's record as it stands, masked and ready to store. */
export function toRow(
  run: Run,
  { secrets, store }: Pick<RunnerParts, 'secrets' | 'store'>,
  status: RunStatus,
  resultJson: string,
  error: PatchbayError | undefined,
): NewRunRow {
  const { call } = run;
  run.sensitive?.learn(call.args);
  if (run.steps.omitted > 0) run.facts = { ...run.facts, stepsOmitted: run.steps.omitted };
  const refused = !!error && run.steps.count === 0 && REFUSALS.includes(error.code);
  let request = call.requestJson ?? writeJson(run.request);
  const isLong = request.length > LONG_REQUEST;
  let result = run.facts?.resultOf ? 'null' : resultJson;
  if (refused && request.length > LONGEST_REFUSED) {
    run.facts = { ...run.facts, requestShortened: true };
    request = shortRequest(run, request.length, maskedPreview(run, secrets, isLong));
  }
  if (refused && result.length > LONGEST_REFUSED) result = writeJson(shortened(result.length));
  const draft = call.draft === undefined ? '' : `,"draft":${JSON.stringify(call.draft)}`;
  const body = secrets.maskJson(`{"request":${request},"result":${result},"steps":${run.steps.toJson()}${draft}}`);
  const running = status === 'running' || status === 'waiting';
  const listedFromBody =
    !running &&
    !run.sensitive &&
    body.length <= SHORT_BODY &&
    !run.facts?.requestShortened &&
    argumentsIn(run.request) === call.args;
  let head = usualHeadOf(run);
  if (error || run.facts || !listedFromBody) {
    const argsPreview = listedFromBody ? undefined : maskedPreview(run, secrets, isLong);
    head = `${head.slice(0, -1)},${writeJson({ argsPreview, error: error ?? null, ...run.facts }).slice(1)}`;
  }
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
    follows: 0,
    head: secrets.maskJson(head),
    body,
    settled: !running && run.storedAt === 0 && !run.root.held && !call.resumed,
  };
  const masked = run.sensitive?.maskRow(row) ?? row;
  return refused && masked.head.length > LONGEST_REFUSED ? { ...masked, head: shortHead(masked.head) } : masked;
}

const shortened = (characters: number, start?: string): ShortenedValue => ({
  $shortened: { limit: 'refused', characters, start },
});

function shortRequest({ request, tool }: Run, characters: number, preview: string): string {
  const method = previewOf(String((request as { method?: unknown }).method));
  return writeJson({ jsonrpc: '2.0', method, params: { name: tool, arguments: shortened(characters, preview) } });
}

const usualHeads = new WeakMap<Caller, { version: number | null; client: ClientInfo; json: string }>();

/** The head of a run that has nothing special to tell. One call after another has the very same. */
function usualHeadOf({ server, caller, call: { client } }: Run): string {
  const version = server?.version ?? null;
  const last = usualHeads.get(caller);
  if (last?.version === version && last.client === client) return last.json;
  const json = `{"version":${version},"caller":${jsonOf(caller)},"client":${jsonOf(client)}}`;
  usualHeads.set(caller, { version, client, json });
  return json;
}

/** Masked first, since a cut could leave the start of a secret. */
function maskedPreview({ sensitive, call: { args } }: Run, secrets: Secrets, long: boolean): string {
  const shown = sensitive?.hide(args) ?? args;
  return previewOf(secrets.maskJson(writeJson(long ? startOf(shown) : shown)));
}

/** Leaves out what a preview could never reach, which in a long request is nearly everything. */
function startOf(whole: unknown): unknown {
  let left = PREVIEW_CHARACTERS;
  const start = (value: unknown): unknown => {
    if (left-- <= 0) return null;
    if (typeof value === 'string') return value.slice(0, LONG_REQUEST);
    if (Array.isArray(value)) return value.slice(0, left + 1).map(start);
    if (!isPlainObject(value)) return value;
    const keys = Object.keys(value).slice(0, left + 1);
    return Object.fromEntries(keys.map((key) => [key, start(value[key])]));
  };
  return start(whole);
}

const serialised = new WeakMap<object, string>();

/** For a caller or a client: an object that many calls share, and that never changes. */
export function jsonOf(shared: object): string {
  let json = serialised.get(shared);
  if (json === undefined) {
    json = JSON.stringify(shared);
    serialised.set(shared, json);
  }
  return json;
}
