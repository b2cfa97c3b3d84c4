import { readFile } from 'node:fs/promises';
import type { LoadHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import { transform } from 'sucrase';

const SUPPLIED = /^(@modelcontextprotocol\/(server|client)|zod)(\/|$)/;

/** A package installed beside the script comes first. Failing that, the SDK and Zod are Patchbay's own. */
export const resolve: ResolveHook = async (specifier, context, next) => {
  try {
    return await next(specifier, context);
  } catch (error) {
    if (!SUPPLIED.test(specifier)) throw error;
    return next(specifier, { ...context, parentURL: import.meta.url });
  }
};

/** Removes the types and keeps every line where it was, so that a stack trace fits the source. */
export const load: LoadHook = async (url, context, next) => {
  if (!/^file:.*\.m?ts$/.test(url)) return next(url, context);
  const filePath = fileURLToPath(url);
  const source = await readFile(filePath, 'utf8');
  const { code } = transform(source, { transforms: ['typescript'], disableESTransforms: true, filePath });
  return { format: 'module', source: code, shortCircuit: true };
};
