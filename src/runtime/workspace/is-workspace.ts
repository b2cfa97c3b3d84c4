import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseEnvFile } from './env-file.ts';

export const isWorkspace = (dir: string): boolean =>
  ['servers', 'patchbay.yaml'].some((name) => existsSync(join(dir, name)));

/** With a shared database, which holds the files, any folder will do. */
export function usesSharedDatabase(dir: string): boolean {
  if (process.env.PATCHBAY_DATABASE_URL) return true;
  const file = resolve(dir, process.env.PATCHBAY_ENV_FILE || '.env');
  if (!existsSync(file) || statSync(file).isDirectory()) return false;
  return Boolean(parseEnvFile(readFileSync(file, 'utf8')).PATCHBAY_DATABASE_URL);
}
