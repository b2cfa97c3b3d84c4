import type { Caller } from '../base/caller.ts';
import type { PatchbayError } from '../base/errors.ts';
import type { Secrets } from '../base/secrets.ts';
import { argumentsIn, PREVIEW_CHARACTERS, previewOf, SHORT_BODY } from '../store/args-preview.ts';
import type { ClientInfo, RunStatus } from '../store/run-record.ts';
import type { NewRunRow } from '../store/tables.ts';
import type { Run } from './run.ts';
import type { RunnerParts } from './runner.ts';
import { millisecondsSince } from './step-recorder.ts';

const LONG_REQUEST = 100_000;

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
  const request = call.requestJson ?? JSON.stringify(run.request);
  const draft = call.draft === undefined ? '' : `,"draft":${JSON.stringify(call.draft)}`;
  const body = secrets.maskJson(
    `{"request":${request},"result":${run.facts?.resultOf ? 'null' : resultJson},"steps":${run.steps.toJson()}${draft}}`,
  );
  const running = status === 'running' || status === 'waiting';
  const listedFromBody =
    !running && !run.sensitive && body.length <= SHORT_BODY && argumentsIn(run.request) === call.args;
  let head = usualHeadOf(run);
  if (error || run.facts || !listedFromBody) {
    const argsPreview = listedFromBody ? undefined : maskedPreview(run, secrets, request.length > LONG_REQUEST);
    head = `${head.slice(0, -1)},${JSON.stringify({ argsPreview, error: error ?? null, ...run.facts }).slice(1)}`;
  }
  const row: NewRunRow = {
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
    body,
    settled: !running && run.storedAt === 0 && !run.root.held && !call.resumed,
  };
  return run.sensitive?.maskRow(row) ?? row;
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
  return previewOf(secrets.maskJson(JSON.stringify(sensitive?.hide(args) ?? args, long ? startOf : undefined)));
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
