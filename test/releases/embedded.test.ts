import { mkdirSync } from 'node:fs';
import Database from 'better-sqlite3';
import { onTestFinished, test } from 'vitest';
import { stateDirOf } from '../../src/runtime/workspace/state-dir.ts';
import { sqliteFile } from '../../src/store/sqlite-backend.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { everyUpgrade } from './every-upgrade.ts';
import { expectWhole, fileOf, RELEASES } from './released-store.ts';

function load(release) {
  const dir = makeWorkspace({ 'servers/shop.yaml': fileOf(release, 'servers/shop.yaml') });
  mkdirSync(stateDirOf(dir), { recursive: true });
  // A dump lists its tables by name, so some come before those that they refer to.
  const database = new Database(sqliteFile(stateDirOf(dir)));
  database.exec(`pragma foreign_keys = off; ${fileOf(release, 'embedded.sql')}`).close();
  return dir;
}

test.each(RELEASES)('the embedded store of %s opens whole', (release) =>
  expectWhole(release, 'embedded', load(release)),
);

everyUpgrade('embedded', async (release) => {
  const dir = load(release);
  const database = new Database(sqliteFile(stateDirOf(dir)));
  database.pragma('journal_mode = wal');
  onTestFinished(() => void database.close());
  const query = async (text) => {
    const statement = database.prepare(text);
    return statement.reader ? statement.all() : statement.run();
  };
  return { dir, env: {}, query };
});
