import { openSqliteBackend } from '../../src/store/sqlite-backend.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { everyRecord } from './every-record.ts';
import { everyStore } from './every-store.ts';

async function newPlace() {
  const dir = makeWorkspace();
  return () => openSqliteBackend(dir);
}

everyStore(newPlace);
everyRecord(newPlace);
