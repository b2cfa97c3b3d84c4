import { readFile } from 'node:fs/promises';
import {
  type CustomizeVariantOptions,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
} from 'quickjs-emscripten-core';
import { type DirectCalls, directCalls } from './direct-calls.ts';
import { ENGINE_FILE, type Imports, LAYOUT_FILE, type Layout, STACK_POINTER, VARIANT } from './engine-files.ts';

export interface Engine extends DirectCalls {
  context: QuickJSContext;
  memory: { readonly buffer: ArrayBuffer };
  maximumBytes: number;
  layout: Layout;
  stackPointer: { value: number };
  /** Called many times a millisecond while the engine works, whatever it is doing. Throwing stops it. */
  onTick(): void;
  /** The time that programs see, in place of the real one. */
  now?(): number | undefined;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => Engine['memory'];
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: Imports) => { exports: { [STACK_POINTER]: Engine['stackPointer'] } };
};

const PAGE = 65_536;
/** The least and the most that this build of QuickJS accepts. */
const PAGES = { least: 256, most: 32_768 };
const STRUCT_TM_BYTES = 40;

let loaded: Promise<{ module: object; layout: Layout }> | undefined;

async function load(): Promise<{ module: object; layout: Layout }> {
  const [wasm, layout] = await Promise.all([readFile(ENGINE_FILE), readFile(LAYOUT_FILE, 'utf8')]);
  return { module: new WebAssembly.Module(wasm), layout: JSON.parse(layout) };
}

/** QuickJS's own memory limit does not hold in WebAssembly; the memory's maximum does. */
export async function startQuickJs(memoryBytes: number): Promise<Engine> {
  loaded ??= load();
  const [{ module, layout }, variant] = await Promise.all([loaded, import(VARIANT)]);
  const maximum = Math.min(PAGES.most, Math.max(PAGES.least, Math.floor(memoryBytes / PAGE)));
  const memory = new WebAssembly.Memory({ initial: PAGES.least, maximum });
  const engine = { memory, layout, maximumBytes: maximum * PAGE, onTick() {} } as Engine;
  const instantiateWasm = (imports: Imports, done: (instance: object) => void): object => {
    done(instantiate(module, imports, engine));
    return {};
  };
  const options = { wasmMemory: memory, emscriptenModule: { instantiateWasm } } as CustomizeVariantOptions;
  const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(variant.default, options));
  // The library's own encoder goes a character at a time, which takes a quarter of a job that reads a reply.
  Object.assign((quickJs as unknown as { module: object }).module, {
    lengthBytesUTF8: (text: string) => Buffer.byteLength(text),
    stringToUTF8(text: string, at: number, room: number) {
      const bytes = Buffer.from(memory.buffer, at, room);
      bytes[bytes.write(text, 0, room - 1)] = 0;
    },
  });
  engine.context = quickJs.newContext();
  return Object.assign(engine, directCalls(engine.context, memory));
}

function instantiate(module: object, imports: Imports, engine: Engine): object {
  const names = engine.layout.imports;
  const functions = imports[names.module] ?? {};
  const [callHost, now] = [functions[names.callHost], functions[names.clock]];
  // QuickJS learns the zone from the offset that `localtime` fills in, so an empty answer means UTC on every host.
  functions[names.localTime] = (_time, tm) => {
    new Uint8Array(engine.memory.buffer, tm, STRUCT_TM_BYTES).fill(0);
  };
  // Inside a host function, the library would turn the exception that stops the engine into one that code can catch.
  let inHostFunction = false;
  functions[names.callHost] = (...values) => {
    inHostFunction = true;
    try {
      return callHost?.(...values);
    } finally {
      inHostFunction = false;
      engine.onTick();
    }
  };
  functions[names.clock] = () => {
    if (!inHostFunction) engine.onTick();
    return engine.now?.() ?? now?.();
  };
  const instance = new WebAssembly.Instance(module, imports);
  engine.stackPointer = instance.exports[STACK_POINTER];
  return instance;
}
