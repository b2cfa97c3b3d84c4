import { writeJson } from '../../base/exact-json.ts';
import type { QueuedRows } from '../../store/triggers.ts';
import type { RunStates, StoredCall } from './run-states.ts';

/** A run that is stored before any process has begun it. Whichever takes it over starts it, and writes its real record. */
export async function queuedRows(
  states: RunStates,
  id: string,
  startedAt: number,
  call: StoredCall,
): Promise<QueuedRows> {
  const { server, version, tool, client } = call;
  const { caller } = call.identity;
  const shared = { id, status: 'running', owner: null, caller_id: caller.id } as const;
  // Without the arguments, since only the run itself can mask them.
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: tool } };
  return {
    state: {
      ...shared,
      task: 1,
      resumable: 1,
      round: 0,
      created_at: startedAt,
      updated_at: startedAt,
      due_at: 0,
      origin: await states.sealer.seal(call),
    },
    record: {
      ...shared,
      server,
      tool,
      started_at: startedAt,
      duration_ms: null,
      parent: null,
      conversation: null,
      head: writeJson({ version, caller, client, argsPreview: '…', queued: true }),
      body: writeJson({ request, result: null, steps: [] }),
    },
  };
}
