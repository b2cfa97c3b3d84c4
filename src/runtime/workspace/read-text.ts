import { readFileSync, statSync } from 'node:fs';
import { messageOf } from '../../base/errors.ts';
import { formatBytes } from '../../base/quantities.ts';
import { LARGEST_FILE } from '../../workflow/definition/yaml-bounds.ts';
import { UNREADABLE } from '../../workflow/definition/yaml-file.ts';

/** `null` when there is no such file. A folder counts as none: one named .env is a Python environment. */
export function readText(path: string): string | null {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) return null;
  if (stats.size > LARGEST_FILE) throw new Error(`it is larger than ${formatBytes(LARGEST_FILE)}`);
  // Some secret managers serve .env through a pipe. Any other file that is one would be waited on for ever.
  if (!stats.isFile() && !path.endsWith('.env')) throw new Error('it is not an ordinary file');
  return readFileSync(path, 'utf8');
}

/** For one file among many: if it cannot be read, a text that loads as that error stands in for it. */
export function readYamlText(path: string): string | null {
  try {
    return readText(path);
  } catch (error) {
    return Object(error).code === 'ENOENT' ? null : UNREADABLE + messageOf(error);
  }
}
