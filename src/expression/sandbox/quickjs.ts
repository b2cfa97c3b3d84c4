import { readFile } from 'node:fs/promises';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSWASMModule } from 'quickjs-emscripten-core';
import { requireOnUse } from '../parse.ts';

type Imports = Record<string, Record<string, unknown>>;

export interface WasmMemory {
  readonly buffer: ArrayBuffer;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => WasmMemory;
  Instance: new (module: object, imports: Imports) => object;
  compile(bytes: Uint8Array): Promise<object>;
};

const VARIANT = '@jitl/quickjs-wasmfile-release-sync';
const PAGE = 65_536;
/** The least and the most that this build of QuickJS accepts. */
const PAGES = { least: 256, most: 32_768 };
const STRUCT_TM_BYTES = 40;

let compiled: Promise<object> | undefined;

/** QuickJS's own memory limit does not hold in WebAssembly; the memory's maximum does. */
export async function startQuickJs(memoryBytes: number): Promise<{ quickJs: QuickJSWASMModule; memory: WasmMemory }> {
  compiled ??= readFile(requireOnUse.resolve(`${VARIANT}/wasm`)).then(WebAssembly.compile);
  const [module, { default: variant }] = await Promise.all([compiled, import(VARIANT)]);
  const maximum = Math.min(PAGES.most, Math.max(PAGES.least, Math.floor(memoryBytes / PAGE)));
  const memory = new WebAssembly.Memory({ initial: PAGES.least, maximum });
  const instantiateWasm = (imports: Imports, done: (instance: object) => void): object => {
    keepToUtc(imports, memory);
    done(new WebAssembly.Instance(module, imports));
    return {};
  };
  const options = { wasmMemory: memory, emscriptenModule: { instantiateWasm } };
  return { quickJs: await newQuickJSWASMModuleFromVariant(newVariant(variant, options)), memory };
}

/**
 * QuickJS learns the zone from the offset that `localtime` fills in, so an empty answer makes local time UTC on every
 * host. The import's name is minified, so it is known by what it calls.
 */
function keepToUtc(imports: Imports, memory: WasmMemory): void {
  for (const functions of Object.values(imports)) {
    for (const [name, imported] of Object.entries(functions)) {
      if (!String(imported).includes('.getHours()')) continue;
      functions[name] = (_time: bigint, tm: number) => void new Uint8Array(memory.buffer, tm, STRUCT_TM_BYTES).fill(0);
    }
  }
}
