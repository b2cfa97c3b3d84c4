import { z } from 'zod';
import type { SqlKind } from '../sql/dialect.ts';
import {
  type HidingSettings,
  hidingInChinese,
  hidingSettings,
  loosenedHiding,
  withHiding,
} from '../sql/explore/hiding-settings.ts';
import type { ServerProduct } from '../sql/server/server-database.ts';
import { openServer, poolSetting } from '../sql/server/server-kind.ts';
import { mysqlDialect } from './dialect.ts';

const product: ServerProduct = {
  dialect: mysqlDialect,
  loadDriver: async (url) => (await import('./mysql-driver.ts')).mysqlDriver(url),
  describeVersion: (version) => `MySQL ${version}`,
};

export const mysqlKind: SqlKind<{ mysql: string; pool?: number } & HidingSettings> = {
  key: 'mysql',
  type: 'sql',
  summary: 'A MySQL or MariaDB database.',
  dialect: mysqlDialect,
  display: {
    label: 'MySQL',
    icon: 'database',
    color: 'green',
    labels: { mysql: 'Connection URL' },
    placeholders: { mysql: 'mysql://user:password@host/database' },
    zh: {
      fields: {
        mysql: ['连接 URL', '如 `mysql://user:password@host:3306/shop`。'],
        pool: ['连接池大小', '同时打开的最大连接数，默认为 10。'],
        ...hidingInChinese,
      },
    },
  },
  suggestedName: 'db',
  freeToTest: true,
  settings: z.strictObject({
    mysql: z.string().describe('Its URL, such as `mysql://user:password@host:3306/shop`.'),
    pool: poolSetting,
    ...hidingSettings,
  }),
  widenings: loosenedHiding,
  open: (settings, surroundings) =>
    withHiding(openServer(product, settings.mysql, settings.pool, surroundings), settings),
};
