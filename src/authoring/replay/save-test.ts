import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import { Plugins } from '../../runtime/plugins.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import type { Store } from '../../store/store.ts';
import { snapshotOf } from '../review/scratch-runtime.ts';
import { withTestRunner } from './run-tests.ts';
import { type TestCase, toYaml } from './test-file.ts';
import { testFromRecord } from './test-from-record.ts';

export interface SavedTest {
  file: string;
  source: string;
  notes: string[];
}

/** Writes a run to tests/, under a name that no file has yet, after replaying it once. */
export async function saveTest(
  { workspace, store, plugins: live }: { workspace: Workspace; store: Store; plugins?: Pick<Plugins, 'given'> },
  runId: string,
  name?: string,
): Promise<SavedTest> {
  const record = await store.runs.get(runId);
  if (!record) throw new PatchbayError('not_found', `There is no run "${runId}". "patchbay runs" lists them.`);
  const snapshot = { ...(await snapshotOf(workspace)), plugins: live?.given };
  const plugins = new Plugins(snapshot.dir, snapshot.plugins);
  await plugins.load(snapshot.settings);
  const whole = testFromRecord(record, name || undefined, plugins.kinds.steps);
  const stem = stemOf(name ?? '') || stemOf(whole.tool);

  const { source, failures } = await withTestRunner(snapshot, async (runTest) => {
    const tried: { source: string; failures: string[] }[] = [];
    for (const test of shortestFirst(whole)) {
      const source = toYaml(test);
      const { failures } = await runTest(unusedFile(workspace.dir, stem), source);
      if (failures.length === 0) return { source, failures };
      tried.push({ source, failures });
    }
    // Detail is kept only where it gets the replay further.
    const gist = (attempt?: { failures: string[] }) => attempt?.failures.join().replace(/:\d+:\d+:/g, '');
    return tried.find((attempt) => gist(attempt) === gist(tried.at(-1))) as (typeof tried)[number];
  });

  const file = writeTest(workspace.dir, stem, source);
  const notes: string[] = [];
  if (source.includes('[sensitive]'))
    notes.push('The record hides sensitive fields, so they read "[sensitive]". Put made-up values in their place.');
  if (failures.length > 0) {
    const cause = 'The workflow has changed since the run, or it uses a hidden value, the time or chance';
    notes.push(`The test does not pass yet. ${cause}. Write [any] for a value that varies.\n${failures.join('\n')}`);
  }
  return { file, source, notes };
}

/** Few workflows read a reply's headers or the client's request, and they would bury what matters. */
function shortestFirst(test: TestCase): TestCase[] {
  const replies = test.replies?.map((entry) =>
    isPlainObject(entry.reply) && 'status' in entry.reply && 'headers' in entry.reply
      ? { ...entry, reply: { ...entry.reply, headers: undefined } }
      : entry,
  );
  return [{ ...test, request: undefined, replies }, { ...test, request: undefined }, { ...test, replies }, test];
}

const stemOf = (text: string): string =>
  [...(text.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join('-')].slice(0, 60).join('');

/** Gives the path of the new file. */
export function writeTest(dir: string, stem: string, source: string): string {
  const file = unusedFile(dir, stem);
  mkdirSync(join(dir, 'tests'), { recursive: true });
  writeFileSync(join(dir, file), source, { flag: 'wx' });
  return file;
}

function unusedFile(dir: string, stem: string): string {
  for (let count = 1; ; count++) {
    const file = `tests/${stem}${count > 1 ? `-${count}` : ''}.yaml`;
    if (!existsSync(join(dir, file))) return file;
  }
}

/** A file written on a replica would be lost with it. */
export const keepsTests = ({ backend }: Store): boolean => backend.kind === 'sqlite';

export function assertKeepsTests(store: Store, runId: string): void {
  if (keepsTests(store)) return;
  throw new PatchbayError(
    'invalid_request',
    `Tests are kept in your folder, not in the shared database. There, run "patchbay runs save ${runId}".`,
  );
}
