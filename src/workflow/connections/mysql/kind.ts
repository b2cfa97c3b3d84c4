import { serverKind } from '../sql/server/server-kind.ts';
import { mysqlDialect } from './dialect.ts';

export const mysqlKind = serverKind({
  dialect: mysqlDialect,
  summary: 'A MySQL or MariaDB database.',
  port: 3306,
  loadDriver: async (url) => (await import('./mysql-driver.ts')).mysqlDriver(url),
  describeVersion: (version) => `MySQL ${version}`,
});
