import { parseJson, writeJson } from '../../base/exact-json.ts';
import type { Db } from '../backend.ts';
import type { RunStatus, StepRecord } from '../run-record.ts';
import { wholeBody } from '../run-row.ts';
import type { RunRow } from '../tables.ts';

export type RecordStatus = Pick<RunRow, 'id' | 'status' | 'parent' | 'caller_id'>;

export const isUnfinished = (status: string | undefined): boolean => status === 'running' || status === 'waiting';

export function getRecordStatus(db: Db, id: string): Promise<RecordStatus | undefined> {
  return db.selectFrom('runs').select(['id', 'status', 'parent', 'caller_id']).where('id', '=', id).executeTakeFirst();
}

export interface RecordFailure {
  status: RunStatus;
  error: unknown;
  resultFor(runId: string): unknown;
}

/** Ends the unfinished records with this id or this parent, and those under them, for runs that no process has. */
export async function failRecords(db: Db, by: 'id' | 'parent', id: string, failure: RecordFailure): Promise<void> {
  const { status, error } = failure;
  const unfinished = db.selectFrom('runs').where(by, '=', id).where('status', 'in', ['running', 'waiting']);
  for (const row of await unfinished.select(['id', 'started_at', 'head', 'body']).execute()) {
    await failRecords(db, 'parent', row.id, failure);
    const body: { steps: StepRecord[] } = parseJson(wholeBody(row.body));
    for (const step of body.steps) {
      if (isUnfinished(step.status)) step.status = status === 'interrupted' ? status : 'cancelled';
    }
    await db
      .updateTable('runs')
      .set({
        status,
        owner: null,
        duration_ms: Date.now() - row.started_at,
        head: writeJson({ ...parseJson(row.head), error }),
        body: writeJson({ ...body, result: failure.resultFor(row.id) }),
      })
      .where('id', '=', row.id)
      .execute();
  }
}
