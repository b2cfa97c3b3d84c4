import { openSqliteBackend } from '../../src/store/sqlite-backend.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { everyStore } from './every-store.ts';

everyStore(async () => {
  const dir = makeWorkspace();
  return () => openSqliteBackend(dir);
});
