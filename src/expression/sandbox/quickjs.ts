import { readFile } from 'node:fs/promises';
import {
  type CustomizeVariantOptions,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
} from 'quickjs-emscripten-core';
import { requireOnUse } from '../parse.ts';
import { addMetering, STACK_POINTER } from './metering.ts';

type Imported = (...values: number[]) => unknown;
type Imports = Record<string, Record<string, unknown>>;

export interface Engine {
  context: QuickJSContext;
  memory: { readonly buffer: ArrayBuffer };
  maximumBytes: number;
  stackPointer: { value: number };
  /** Called many times a millisecond while the engine works, whatever it is doing. Throwing stops it. */
  onTick(): void;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => Engine['memory'];
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: Imports) => { exports: { [STACK_POINTER]: Engine['stackPointer'] } };
};

const VARIANT = '@jitl/quickjs-wasmfile-release-sync';
const PAGE = 65_536;
/** The least and the most that this build of QuickJS accepts. */
const PAGES = { least: 256, most: 32_768 };
const STRUCT_TM_BYTES = 40;

let metered: object | undefined;

/** QuickJS's own memory limit does not hold in WebAssembly; the memory's maximum does. */
export async function startQuickJs(memoryBytes: number): Promise<Engine> {
  const [wasm, variant] = await Promise.all([readFile(requireOnUse.resolve(`${VARIANT}/wasm`)), import(VARIANT)]);
  const maximum = Math.min(PAGES.most, Math.max(PAGES.least, Math.floor(memoryBytes / PAGE)));
  const memory = new WebAssembly.Memory({ initial: PAGES.least, maximum });
  const engine = { memory, maximumBytes: maximum * PAGE, onTick() {} } as Engine;
  const instantiateWasm = (imports: Imports, done: (instance: object) => void): object => {
    done(instantiate(wasm, imports, engine));
    return {};
  };
  const options = { wasmMemory: memory, emscriptenModule: { instantiateWasm } } as CustomizeVariantOptions;
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant.default, options));
  engine.context = quickJs.newContext();
  return engine;
}

function instantiate(wasm: Uint8Array, imports: Imports, engine: Engine): object {
  // QuickJS learns the zone from the offset that `localtime` fills in, so an empty answer means UTC on every host.
  replaceImport(imports, '.getHours()', () => (_time, tm) => {
    new Uint8Array(engine.memory.buffer, tm, STRUCT_TM_BYTES).fill(0);
  });
  // Inside a host function, the library would turn the exception that stops the engine into one that code can catch.
  let inHostFunction = false;
  replaceImport(imports, '.callFunction(', (callFunction) => (...values) => {
    inHostFunction = true;
    try {
      return callFunction(...values);
    } finally {
      inHostFunction = false;
      engine.onTick();
    }
  });
  const clockName = replaceImport(imports, 'Date.now()', (now) => () => {
    if (!inHostFunction) engine.onTick();
    return now();
  });
  metered ??= new WebAssembly.Module(addMetering(wasm, clockName));
  const instance = new WebAssembly.Instance(metered, imports);
  engine.stackPointer = instance.exports[STACK_POINTER];
  return instance;
}

/** The imports' names are minified, so each is known by what it calls. Gives the name. */
function replaceImport(imports: Imports, call: string, replace: (original: Imported) => Imported): string {
  for (const functions of Object.values(imports)) {
    const name = Object.keys(functions).find((key) => String(functions[key]).includes(call));
    if (name === undefined) continue;
    functions[name] = replace(functions[name] as Imported);
    return name;
  }
  throw new Error(`This build of ${VARIANT} has no import that calls ${call}. Reinstall Patchbay's dependencies.`);
}
