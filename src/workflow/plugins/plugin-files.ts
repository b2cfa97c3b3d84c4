import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"\n]+)['"]/g;

/** The files whose change calls for loading a plug-in again, whether or not they exist, and a digest of their texts. */
export function pluginFiles(name: string, workspaceDir: string): { paths: string[]; version: string } {
  // npm writes the second file at the end of every install.
  const paths = new Set(['package.json', 'node_modules/.package-lock.json'].map((file) => join(workspaceDir, file)));
  if (name.startsWith('.')) paths.add(resolve(workspaceDir, name));
  const digest = createHash('sha256');
  // The loop also visits the paths that it adds.
  for (const path of paths) {
    const text = textOf(path);
    digest.update(JSON.stringify([path, text]));
    for (const [, imported = ''] of text?.matchAll(RELATIVE_IMPORT) ?? []) paths.add(resolve(dirname(path), imported));
  }
  return { paths: [...paths], version: digest.digest('hex').slice(0, 12) };
}

/** Importing the file reports why it cannot be read. */
function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}
