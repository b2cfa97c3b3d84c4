import type { Caller } from '../base/caller.ts';
import type { PatchbayError } from '../base/errors.ts';
import type { RunStatus } from '../store/run-record.ts';
import type { RunRow } from '../store/tables.ts';
import type { Run } from './run.ts';
import type { RunnerParts } from './runner.ts';
import { millisecondsSince } from './step-recorder.ts';

const PREVIEW_CHARACTERS = 200;

/** A run's record as it stands, masked and ready to store. */
export function toRow(
  run: Run,
  { secrets, store }: Pick<RunnerParts, 'secrets' | 'store'>,
  status: RunStatus,
  result: unknown,
  error: PatchbayError | undefined,
): RunRow {
  const { call } = run;
  run.sensitive?.learn([call.args, result]);
  // Masked first, since a cut could leave the start of a secret.
  const args = secrets.maskJson(JSON.stringify(run.sensitive?.hide(call.args) ?? call.args));
  const argsPreview = args.length > PREVIEW_CHARACTERS ? `${args.slice(0, PREVIEW_CHARACTERS)}…` : args;
  const ending = JSON.stringify({ client: call.client, argsPreview, error: error ?? null, ...run.facts });
  const head = `{"version":${run.server?.version ?? null},"caller":${callerJson(run.caller)},${ending.slice(1)}`;
  const draft = call.draft === undefined ? '' : `,"draft":${JSON.stringify(call.draft)}`;
  const request = call.requestJson ?? JSON.stringify(run.request);
  const body = `{"request":${request},"result":${JSON.stringify(run.facts?.resultOf ? null : (result ?? null))},"steps":${run.steps.toJson()}${draft}}`;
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
    head: secrets.maskJson(head),
    body: secrets.maskJson(body),
  };
  return run.sensitive?.maskRow(row) ?? row;
}

const serialisedCallers = new WeakMap<Caller, string>();

export function callerJson(caller: Caller): string {
  let json = serialisedCallers.get(caller);
  if (json === undefined) {
    json = JSON.stringify(caller);
    serialisedCallers.set(caller, json);
  }
  return json;
}
