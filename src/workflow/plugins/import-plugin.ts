import { createRequire, register } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../base/errors.ts';
import { packageFile } from '../../base/paths.ts';
import { prepareCommonJs } from './common-js.ts';
import * as publicNames from './public.ts';

const LONGEST_LOAD_SECONDS = 30;
const HOOKS = packageFile('dist/workflow/plugins/module-hooks.js');
const SHARED = 'patchbay.plugins';

/** The default export of a package or a file. `version` tells one text of it from the next. */
export async function importPlugin(name: string, workspaceDir: string, version: string): Promise<unknown> {
  registerHooks();
  // A test runner or a bundler may replace this file's `import()` with one that passes over the hooks.
  const { importEntry }: typeof import('./module-hooks.ts') = createRequire(import.meta.url)(HOOKS);
  const from = pathToFileURL(join(workspaceDir, 'patchbay.yaml')).href;
  const specifier = name.startsWith('.') ? pathToFileURL(join(workspaceDir, name)).href : name;
  let timer: NodeJS.Timeout | undefined;
  const tooLong = new Promise<never>((_, reject) => {
    const message = `It was still loading after ${LONGEST_LOAD_SECONDS} s. Connect in "open", not at the top of the file.`;
    timer = setTimeout(() => reject(new Error(message)), LONGEST_LOAD_SECONDS * 1000);
  });
  try {
    const loading = importEntry({ name: specifier, from, version }, prepareCommonJs);
    const { default: exported } = await Promise.race([loading, tooLong]);
    // As TypeScript writes a default export in CommonJS.
    return exported?.__esModule ? exported.default : exported;
  } catch (error) {
    throw new Error(explain(error, name));
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The command is a bundle with its own copy of our classes. So a plug-in's 'patchbay-mcp' is not the installed package,
 * but a module that hands on the names of the copy that is running.
 */
function registerHooks(): void {
  if (Symbol.for(SHARED) in globalThis) return;
  Object.assign(globalThis, { [Symbol.for(SHARED)]: publicNames });
  const data = `export const { ${Object.keys(publicNames)} } = globalThis[Symbol.for('${SHARED}')];`;
  register(pathToFileURL(HOOKS), { data });
}

function explain(error: unknown, name: string): string {
  const { code, stack } = Object(error);
  const message = messageOf(error).replaceAll('patchbay-plugin:public', 'patchbay-mcp');
  if (code === 'ERR_MODULE_NOT_FOUND' && message.endsWith('patchbay.yaml')) {
    return name.startsWith('.')
      ? 'There is no such file. Write its path from the workspace, with its ending.'
      : `It is not installed. Run "npm install ${name}" in the workspace. For a file, start the path with "./".`;
  }
  const [, file, position] = /([^/\s]+)\?patchbay-plugin=\w+(:\d+:\d+)/.exec(String(stack)) ?? [];
  return `${message}${file ? ` (at ${decodeURIComponent(file)}${position})` : ''}`.replace(/(?<![.?])$/, '.');
}
