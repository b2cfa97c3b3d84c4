import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serverFileJsonSchema } from '../../workflow/definition/json-schema.ts';
import type { Kinds } from '../../workflow/definition/kinds.ts';
import { openStateDir } from './state-dir.ts';

const SCHEMA_FILE = 'server.schema.json';

/** The first line of a server file, which makes YAML editors complete and check it. */
export const SCHEMA_LINE = `# yaml-language-server: $schema=../.patchbay/${SCHEMA_FILE}\n`;

/** Without `kinds`, a file that is there is kept: it may describe plug-ins. */
export function writeEditorSchema(dir: string, kinds?: Kinds): void {
  const path = join(openStateDir(dir), SCHEMA_FILE);
  if (kinds || !existsSync(path)) writeFileSync(path, JSON.stringify(serverFileJsonSchema(kinds), null, 2));
}
