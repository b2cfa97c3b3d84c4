import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type CustomizeVariantOptions, newQuickJSWASMModuleFromVariant, newVariant } from 'quickjs-emscripten-core';
import { requireOnUse } from '../../parse.ts';
import { ENGINE_FILE, type Imports, LAYOUT_FILE, type Layout, VARIANT } from '../engine-files.ts';
import { Sandbox } from '../sandbox.ts';
import { addMetering, memoryMarks } from './metering.ts';

/** The size that quickjs-emscripten is linked with. */
const STACK_BYTES = 5 * 2 ** 20;
/** Static variables that start as zero have no data segment, and follow the last one. */
const MOST_ZEROED_BYTES = 64 * 1024;

/** Writes the metered engine and its layout into dist/. It throws if the engine is not as the sandbox needs it. */
export async function buildEngine(): Promise<void> {
  const wasm = readFileSync(requireOnUse.resolve(`${VARIANT}/wasm`));
  const { dataEnd, stackTop } = memoryMarks(wasm);
  const staticEnd = stackTop - STACK_BYTES;
  assume(staticEnd >= dataEnd && staticEnd - dataEnd < MOST_ZEROED_BYTES, 'a 5 MiB stack follows its static data');
  const layout: Layout = { staticEnd, heapStart: stackTop, imports: await importNames() };
  mkdirSync(dirname(ENGINE_FILE), { recursive: true });
  writeFileSync(ENGINE_FILE, addMetering(wasm, layout.imports.clock));
  writeFileSync(LAYOUT_FILE, JSON.stringify(layout));
  await tryOut();
}

function assume(holds: boolean, what: string): void {
  if (!holds) throw new Error(`The sandbox assumes of ${VARIANT} that ${what}, and this version differs.`);
}

/** The names are minified, so each import is known by what it calls. */
async function importNames(): Promise<Layout['imports']> {
  const variant = await import(VARIANT);
  const imports = await new Promise<Imports>((instantiateWasm) => {
    const options = { emscriptenModule: { instantiateWasm } } as unknown as CustomizeVariantOptions;
    void newQuickJSWASMModuleFromVariant(newVariant(variant.default, options));
  });
  const [[module = '', functions = {}] = [], ...others] = Object.entries(imports);
  assume(others.length === 0, 'its imports are in one module');
  const calling = (call: string): string => {
    const [name = '', ...more] = Object.keys(functions).filter((key) => String(functions[key]).includes(call));
    assume(name !== '' && more.length === 0, `exactly one import calls ${call}`);
    return name;
  };
  return {
    module,
    localTime: calling('.getHours()'),
    callHost: calling('.callFunction('),
    clock: calling('Date.now()'),
  };
}

async function tryOut(): Promise<void> {
  const sandbox = await Sandbox.open(64 * 2 ** 20, () => {});
  const run = (body: string, timeMs = 10_000) => sandbox.run({ program: `() => { ${body} }`, data: '{}', timeMs });
  const quadratic = "const text = 'a'.repeat(1e6); return text.includes(text.slice(5e5) + 'b')";
  assume(run(quadratic, 20).failure?.kind === 'time', 'a long built-in can be stopped');
  assume(run('const deeper = () => deeper() + 1; deeper()').failure?.kind === 'stack', 'recursion ends in an error');
  run('Object.prototype.left = globalThis.left = Array(1e5).fill("x")');
  assume(run('return typeof ({}.left ?? globalThis.left)').json === '"undefined"', 'its snapshot holds all its state');
  const data = JSON.stringify({ all: [-1, 0.5, 'é', '中', null, true, false, { 7: [] }] });
  const echoed = sandbox.run({ program: '(all) => ({ all })', data, timeMs: 10_000 });
  assume(echoed.json === data, 'it reads the binary form that binary-json.ts writes');
  assume(run('return new Date(0).getHours()').json === '0', 'its time zone can be set to UTC');
}
