import type { Log } from '../base/log.ts';
import { millisecondsSince } from '../store/run-row.ts';
import type { RunObserver } from './call.ts';

/** Logs a line for each call. It holds no arguments and no result: the record has those. */
export function logCalls(log: Log): RunObserver {
  return (run, { status, error }) => {
    const durationMs = millisecondsSince(run.began);
    // A caller chooses the name of a tool that does not exist, and must not be able to forge a line with it.
    const name = JSON.stringify(`${run.serverId}/${run.tool}`).slice(1, -1);
    log.info(`${name} ${status}${error ? ` (${error.code})` : ''} in ${durationMs} ms, run ${run.id}`, {
      run: run.id,
      server: run.serverId,
      tool: run.tool,
      status,
      durationMs,
      caller: run.caller.id,
      via: run.call.client.via,
      parent: run.call.parent?.run.id,
      error: error?.code,
      traceId: run.record.facts?.traceId,
    });
  };
}
