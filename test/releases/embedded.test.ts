import { mkdirSync } from 'node:fs';
import Database from 'better-sqlite3';
import { test } from 'vitest';
import { sqliteFile } from '../../src/store/sqlite-backend.ts';
import { stateDirOf } from '../../src/workspace/state-dir.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { expectWhole, fileOf, RELEASES } from './released-store.ts';

test.each(RELEASES)('the embedded store of %s opens whole', async (release) => {
  const dir = makeWorkspace({ 'servers/shop.yaml': fileOf(release, 'servers/shop.yaml') });
  mkdirSync(stateDirOf(dir), { recursive: true });
  // A dump lists its tables by name, so some come before those that they refer to.
  const database = new Database(sqliteFile(stateDirOf(dir)));
  database.exec(`pragma foreign_keys = off; ${fileOf(release, 'embedded.sql')}`).close();
  await expectWhole(release, dir);
});
