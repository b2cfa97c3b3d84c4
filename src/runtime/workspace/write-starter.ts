import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import Database from 'better-sqlite3';
import { PatchbayError } from '../../base/errors.ts';
import { packageFile } from '../../base/paths.ts';
import { SCHEMA_LINE, writeEditorSchema } from './editor-schema.ts';
import { EXAMPLE_FILE, ignoreSecrets } from './env-file.ts';

const STARTER = packageFile('starter');
const DATABASES = ['employees', 'demo-shop'];
/** These become other files, and are not copied as they are. */
const SOURCES = ['env.example', ...DATABASES.map((name) => `${name}.sql`)];

/** Writes the starter workspace. It never replaces a file. */
export function writeStarter(dir: string): void {
  const files = readdirSync(STARTER, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(STARTER, join(entry.parentPath, entry.name)))
    .filter((name) => !SOURCES.includes(name));
  const taken = [...files, ...DATABASES.map((name) => `${name}.db`)].find((name) => existsSync(join(dir, name)));
  if (taken) {
    throw new PatchbayError(
      'conflict',
      `${join(dir, taken)} already exists, so nothing was written. Name another folder: patchbay init <dir>.`,
    );
  }
  const read = (name: string): string => readFileSync(join(STARTER, name), 'utf8');
  for (const name of files) {
    cpSync(join(STARTER, name), join(dir, name));
    if (name.startsWith('servers')) writeFileSync(join(dir, name), SCHEMA_LINE + read(name));
  }
  if (!existsSync(join(dir, '.env'))) writeFileSync(join(dir, '.env'), read('env.example'), { mode: 0o600 });
  if (!existsSync(join(dir, EXAMPLE_FILE))) writeFileSync(join(dir, EXAMPLE_FILE), read('env.example'));
  ignoreSecrets(dir);
  for (const name of DATABASES) new Database(join(dir, `${name}.db`)).exec(read(`${name}.sql`)).close();
  writeEditorSchema(dir);
}
