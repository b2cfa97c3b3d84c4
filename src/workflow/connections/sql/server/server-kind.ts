import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { isOrdinaryText } from '../../../../base/credentials.ts';
import { PatchbayError } from '../../../../base/errors.ts';
import type { ConnectionSurroundings } from '../../connection.ts';
import { type SqlKind, schemeOf } from '../dialect.ts';
import {
  type HidingSettings,
  hidingInChinese,
  hidingSettings,
  loosenedHiding,
  withHiding,
} from '../explore/hiding-settings.ts';
import { ServerDatabase, type ServerProduct } from './server-database.ts';

const DEFAULT_POOL = 10;

/** The URL is under the dialect's name. */
type ServerSettings = { pool?: number; [key: string]: unknown } & HidingSettings;

/** The connection kind of a database that is reached by a URL. */
export function serverKind(product: ServerProduct & { summary: string; port: number }): SqlKind<ServerSettings> {
  const { dialect, summary, port } = product;
  const key = dialect.name;
  const example = `${dialect.schemes[0]}://user:password@host:${port}/shop`;
  return {
    key,
    type: 'sql',
    summary,
    dialect,
    display: {
      label: dialect.product,
      icon: 'database',
      color: 'green',
      labels: { [key]: 'Connection URL' },
      placeholders: { [key]: `${dialect.schemes[0]}://user:password@host/database` },
      zh: {
        fields: {
          [key]: ['连接 URL', `如 \`${example}\`。`],
          pool: ['连接池大小', `同时打开的最大连接数，默认为 ${DEFAULT_POOL}。`],
          ...hidingInChinese,
        },
      },
    },
    suggestedName: 'db',
    freeToTest: true,
    settings: z.strictObject({
      [key]: z.string().describe(`Its URL, such as \`${example}\`.`),
      pool: z.int().positive().optional().describe(`The most connections open at once; ${DEFAULT_POOL} by default.`),
      ...hidingSettings,
    }),
    widenings: loosenedHiding,
    open: (settings, surroundings) =>
      withHiding(openServer(product, String(settings[key]), settings.pool, surroundings), settings),
  };
}

function openServer(
  product: ServerProduct,
  url: string,
  poolSize: number | undefined,
  surroundings: ConnectionSurroundings,
): ServerDatabase {
  const { schemes } = product.dialect;
  // The URL of a Unix socket has a user but no host, which the URL standard refuses.
  const parsed = URL.parse(url) ?? URL.parse(url.replace('@/', '@localhost/'));
  if (!parsed || !schemes.includes(schemeOf(url) ?? '')) {
    const remedy = `Write ${schemes[0]}://user:password@host/database, with any / # ? or @ in the password percent-encoded.`;
    throw new PatchbayError('invalid_definition', `The connection "${surroundings.name}" has no valid URL. ${remedy}`);
  }
  const passwords = [parsed.password, percentDecode(parsed.password), parsed.searchParams.get('password')];
  passwords.push(parsed.searchParams.get('sslpassword'));
  // Masking a password such as "postgres" would garble every row that holds the word.
  for (const password of passwords)
    if (password && !isOrdinaryText(percentDecode(password))) surroundings.addSecret(password);
  return new ServerDatabase(product, url, poolSize ?? DEFAULT_POOL, surroundings);
}
