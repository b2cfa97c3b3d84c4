import type { PatchbayError } from '../../base/errors.ts';
import { parseJson, writeJson } from '../../base/exact-json.ts';
import type { Db } from '../../store/backend.ts';
import type { StepRecord } from '../../store/run-record.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import { statusOf } from '../runner.ts';

/** Ends the unfinished records with this id or this parent, and those under them, for runs that no process has. */
export async function endRecords(db: Db, by: 'id' | 'parent', id: string, error: PatchbayError): Promise<void> {
  const unfinished = db.selectFrom('runs').where(by, '=', id).where('status', 'in', ['running', 'waiting']);
  const status = statusOf(error);
  for (const row of await unfinished.select(['id', 'started_at', 'head', 'body']).execute()) {
    await endRecords(db, 'parent', row.id, error);
    const body: { steps: StepRecord[] } = parseJson(row.body);
    for (const step of body.steps) {
      if (step.status === 'running' || step.status === 'waiting')
        step.status = status === 'interrupted' ? status : 'cancelled';
    }
    await db
      .updateTable('runs')
      .set({
        status,
        owner: null,
        duration_ms: Date.now() - row.started_at,
        head: writeJson({ ...parseJson(row.head), error }),
        body: writeJson({ ...body, result: errorResult(error, row.id) }),
      })
      .where('id', '=', row.id)
      .execute();
  }
}
