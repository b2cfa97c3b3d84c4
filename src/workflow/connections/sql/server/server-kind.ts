import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { isOrdinaryText } from '../../../../base/credentials.ts';
import { PatchbayError } from '../../../../base/errors.ts';
import type { ConnectionSurroundings } from '../../connection.ts';
import { schemeOf } from '../dialect.ts';
import { ServerDatabase, type ServerProduct } from './server-database.ts';

// What the connection kinds of database servers share.

const DEFAULT_POOL = 10;

export const poolSetting = z
  .int()
  .positive()
  .optional()
  .describe(`The most connections open at once; ${DEFAULT_POOL} by default.`);

export function openServer(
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
