import { readFile } from 'node:fs/promises';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';

// Node.js runs these in a thread of their own. They touch only a plug-in's own modules, which carry this in their URL.
// Its value changes with the plug-in's text, as a module is evaluated only once for each URL.
const MARK = 'patchbay-plugin';

const versionOf = (url = ''): string | null | undefined => URL.parse(url)?.searchParams.get(MARK);

type Entry = { name: string; from: string; version: string };

/** Imports the package or file `name` as the file `from` would. The one function here that runs in the main thread. */
export async function importEntry(entry: Entry, beforeLoading: (file: string) => void) {
  const specifier = `${MARK}://entry?${new URLSearchParams(entry)}`;
  const url = import.meta.resolve(specifier);
  if (url.startsWith('file:')) beforeLoading(fileURLToPath(url));
  return import(specifier);
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  const entry = specifier.startsWith(`${MARK}://`) ? new URL(specifier).searchParams : undefined;
  const version = entry?.get('version') ?? versionOf(context.parentURL);
  if (!version) return next(specifier, context);
  if (specifier === 'patchbay-mcp') return { url: `${MARK}:public`, shortCircuit: true };
  if (/^zod(\/|$)/.test(specifier)) return next(specifier, { ...context, parentURL: import.meta.url });
  if (!entry && !/^[.#]/.test(specifier)) return next(specifier, context);
  const found = await next(entry?.get('name') ?? specifier, {
    ...context,
    parentURL: entry?.get('from') ?? context.parentURL,
  });
  return found.url.startsWith('file:') ? { ...found, url: `${found.url}?${MARK}=${version}` } : found;
};

let publicSource = '';

/** Gets the source of the module that stands in for 'patchbay-mcp'. */
export function initialize(source: string): void {
  publicSource = source;
}

export const load: LoadHook = async (url, context, next) => {
  if (url === `${MARK}:public`) return { format: 'module', source: publicSource, shortCircuit: true };
  const filePath = versionOf(url) ? fileURLToPath(url) : '';
  const isTypeScript = /\.m?ts$/.test(filePath);
  // A workspace need have no package.json to say that its .js files are modules.
  const isOwnScript = /\.m?js$/.test(filePath) && !url.includes('/node_modules/');
  if (!isTypeScript && !isOwnScript) return next(url, context);
  const text = await readFile(filePath, 'utf8');
  if (isOwnScript && isCommonJs(text)) return next(url, context);
  const { transform } = await import('sucrase');
  const transforms = isTypeScript ? ['typescript' as const] : [];
  // Unlike Node.js, this names the line of a syntax error.
  const { code } = transform(text, { transforms, disableESTransforms: true, filePath });
  return { format: 'module', source: code, shortCircuit: true };
};

/** A package that is linked into the workspace is outside node_modules too, and may be CommonJS. */
const isCommonJs = (text: string): boolean => /\bexports\b/.test(text) && !/^\s*export\b/m.test(text);
