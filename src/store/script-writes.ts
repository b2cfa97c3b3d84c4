import { parseJson } from '../base/exact-json.ts';
import { type Write, withWrites } from '../base/writes.ts';
import type { Db } from './backend.ts';
import type { RunSummary } from './run-record.ts';
import { runsBy } from './run-slices.ts';

/** What a script had changed outside. It has no checkpoints, but each call is stored before its first write. */
export async function scriptWrites(db: Db, runId: string): Promise<Write[]> {
  const range = { from: '', before: '~', oldestFirst: true };
  const calls = await runsBy(db, ['parent', runId], range).select(['tool', 'status', 'head']).execute();
  const writes = calls.flatMap(({ tool: step, status, head }): Write[] => {
    const { wroteForScript, error }: RunSummary = parseJson(head);
    if (!wroteForScript) return [];
    if (status === 'ok') return [{ step, made: 1, unknown: 0 }];
    if (status !== 'error') return [{ step, made: 0, unknown: 1 }];
    const listed = (error?.details?.writes ?? []) as Write[];
    return listed.map(({ made, unknown }) => ({ step, made, unknown }));
  });
  return withWrites([], writes);
}
