import { packageFile } from '../../../base/paths.ts';

export const VARIANT = '@jitl/quickjs-wasmfile-release-sync';
/** The name under which the rewritten engine exports the C stack's pointer. */
export const STACK_POINTER = 'stackPointer';

export const ENGINE_FILE = packageFile('dist/sandbox/quickjs.wasm');
export const LAYOUT_FILE = packageFile('dist/sandbox/layout.json');

/** What the build has found out about the engine. Its memory holds static data, then the stack, then the heap. */
export interface Layout {
  staticEnd: number;
  heapStart: number;
  /** The minified names of the imports that Patchbay replaces, and of the module that holds them. */
  imports: { module: string; localTime: string; callHost: string; clock: string };
}

export type Imports = Record<string, Record<string, (...values: number[]) => unknown>>;
