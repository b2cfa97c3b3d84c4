import { createRequire, Module } from 'node:module';
import * as publicNames from './public.ts';

// `require` passes over the module hooks, so a plug-in's CommonJS files need the same two names supplied here.

const ownRequire = createRequire(import.meta.url);
/** Each CommonJS file of a plug-in, with the file that the plug-in starts from. */
const entryOf = new Map<string, string>();

/** Call it before importing `entry`, which is then read afresh, with the files that it requires by a relative path. */
export function prepareCommonJs(entry: string): void {
  if (entryOf.size === 0) supplyOwnPackages();
  for (const [file, owner] of entryOf) if (owner === entry) delete ownRequire.cache[file];
  entryOf.set(entry, entry);
}

function supplyOwnPackages(): void {
  const original = Module.prototype.require;
  Module.prototype.require = function (this: NodeJS.Module, id: string) {
    const entry = entryOf.get(this.filename);
    if (entry === undefined) return original.call(this, id);
    if (id === 'patchbay-mcp') return publicNames;
    if (/^zod(\/|$)/.test(id)) return ownRequire(id);
    if (/^[.#]/.test(id)) entryOf.set(createRequire(this.filename).resolve(id), entry);
    return original.call(this, id);
  };
}
