import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serverFileJsonSchema } from '../../workflow/definition/json-schema.ts';
import { openStateDir } from './state-dir.ts';

const SCHEMA_FILE = 'server.schema.json';

/** The first line of a server file, which makes YAML editors complete and check it. */
export const SCHEMA_LINE = `# yaml-language-server: $schema=../.patchbay/${SCHEMA_FILE}\n`;

export function writeEditorSchema(dir: string): void {
  writeFileSync(join(openStateDir(dir), SCHEMA_FILE), JSON.stringify(serverFileJsonSchema(), null, 2));
}
