import { serverKind } from '../sql/server/server-kind.ts';
import { postgresDialect } from './dialect.ts';

export const postgresKind = serverKind({
  dialect: postgresDialect,
  summary: 'A PostgreSQL database.',
  port: 5432,
  loadDriver: async (url) => (await import('./postgres-driver.ts')).postgresDriver(url),
  describeVersion: (version) => version.split(' ', 2).join(' '),
});
