import type { PatchbayError } from '../base/errors.ts';
import type { RunStatus } from '../store/run-record.ts';
import type { RunRow } from '../store/tables.ts';
import type { Run } from './run.ts';
import type { RunnerParts } from './runner.ts';
import { millisecondsSince } from './step-recorder.ts';

const PREVIEW_CHARACTERS = 200;
const LONG_REQUEST = 100_000;

/** A run's record as it stands, masked and ready to store. */
export function toRow(
  run: Run,
  { secrets, store }: Pick<RunnerParts, 'secrets' | 'store'>,
  status: RunStatus,
  resultJson: string,
  error: PatchbayError | undefined,
): RunRow {
  const { call } = run;
  run.sensitive?.learn(call.args);
  const request = call.requestJson ?? JSON.stringify(run.request);
  // Masked first, since a cut could leave the start of a secret.
  const args = secrets.maskJson(
    JSON.stringify(run.sensitive?.hide(call.args) ?? call.args, request.length > LONG_REQUEST ? startOf : undefined),
  );
  const argsPreview = args.length > PREVIEW_CHARACTERS ? `${args.slice(0, PREVIEW_CHARACTERS)}…` : args;
  if (run.steps.omitted > 0) run.facts = { ...run.facts, stepsOmitted: run.steps.omitted };
  const who = `"caller":${jsonOf(run.caller)},"client":${jsonOf(call.client)}`;
  const ending = error || run.facts ? `,${JSON.stringify({ error: error ?? null, ...run.facts }).slice(1)}` : '}';
  const head = `{"version":${run.server?.version ?? null},${who},"argsPreview":${JSON.stringify(argsPreview)}${ending}`;
  const draft = call.draft === undefined ? '' : `,"draft":${JSON.stringify(call.draft)}`;
  const body = `{"request":${request},"result":${run.facts?.resultOf ? 'null' : resultJson},"steps":${run.steps.toJson()}${draft}}`;
  const running = status === 'running' || status === 'waiting';
  const row: RunRow = {
    id: run.id,
    server: run.serverId,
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
    body: secrets.maskJson(body),
  };
  return run.sensitive?.maskRow(row) ?? row;
}

/** Leaves out what a preview could never reach, which in a long request is nearly everything. */
function startOf(_key: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.slice(0, PREVIEW_CHARACTERS);
  return typeof value === 'string' ? value.slice(0, LONG_REQUEST) : value;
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
