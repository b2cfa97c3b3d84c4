import { execFile } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { makeSite, patientLimits } from '../../../../test/expression/site.ts';
import { Allowance } from '../../../base/byte-budget.ts';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { packageFile } from '../../../base/paths.ts';
import { codeStep } from './code.ts';

function load(body, limits = patientLimits) {
  const site = makeSite({ names: ['args', 'steps', 'caller', 'item'], limits });
  return { action: codeStep.compile(body, { limits, site: () => site }), ...site.told };
}

function start(body, { scope = {}, limits = patientLimits, callerKey = 'a' } = {}) {
  const { action, problems } = load(body, limits);
  expect(problems).toEqual([]);
  const [log, cancellation, input] = [[], new Cancellation(), action.input(scope)];
  const allowance = Allowance.open(limits, callerKey);
  const output = action.run(input, {
    host: { callerKey },
    allowance,
    cancellation,
    trace: { log: (line) => log.push(line) },
  });
  return { input, output, log, cancellation };
}

test('runs TypeScript on the data that it names', async () => {
  const body = `interface Row { total: number }
const sums = new Map<string, number>()
for (const item of steps.orders.rows as Row[]) sums.set('all', (sums.get('all') ?? 0) + item.total)
return { sums, item: await Promise.resolve(item), text: '\${{ 1 + 1 }}' } // done`;
  const scope = { steps: { orders: { rows: [{ total: 2 }, { total: 3 }], changes: 0 }, other: 1 }, args: {}, item: 7 };
  const { input, output } = start(body, { scope });
  expect(await output).toEqual({ sums: { all: 5 }, item: 7, text: '${{ 1 + 1 }}' });
  expect(input).toEqual({ steps: { orders: { rows: scope.steps.orders.rows } }, item: 7 });
  expect(load(body).references).toEqual(['steps.orders']);
});

test.each([
  ['const a = 1\nconst b = = 2\nreturn b', 'Syntax error at line 2 of the code (const b = = 2)'],
  ["import fs from 'node:fs'", 'no import or export'],
  ['return ${{ args.a }}', 'never a template'],
  ['return 1 }\nfunction other() {', 'closes nothing at line 1'],
  ['\nreturn arg.a', 'Unknown name "arg" in line 2'],
  ["return fetch('/')", 'no network'],
  ['args.a + 1', 'Put "return" before it'],
])('%j is a load error', (body, message) => {
  expect(load(body).problems).toEqual([{ path: [], text: expect.stringContaining(message) }]);
});

test('a failure names its line and keeps the log', async () => {
  const { output, log } = start("type A = 1\nconsole.log('seen', { a: 1 })\nthrow new Error('No stock')\n");
  const message = "Line 3 of the code (throw new Error('No stock')) failed: No stock.";
  await expect(output).rejects.toMatchObject({ code: 'code_error', message });
  expect(log).toEqual(['seen {"a":1}']);
});

test('a long log says that it was cut', async () => {
  const { output, log } = start("for (let n = 0; n < 250; n++) console.log('x'.repeat(2005))\nreturn");
  expect(await output).toBe(null);
  expect([log.length, log[0].slice(2000), log[200]]).toEqual([
    201,
    '… (5 more characters were cut)',
    '… (50 more lines were cut)',
  ]);
});

test.each([
  ['for (;;) {}', { code: 100 }, /more than 100ms.*limits\.code/],
  ['const all = []\nfor (;;) all.push(new Uint8Array(1e7))', {}, /128 MiB.*limits\.sandboxMemory/],
  ['const down = (n: number): number => down(n + 1) + 1\nreturn down(0)', {}, /overflowed the stack/],
  ['await new Promise(() => {})\nreturn 1', {}, /never settles/],
  ['return { owner: caller.email }', {}, /caller\.email has no value in line 1/],
])('%j ends with a clear error', async (body, changes, message) => {
  const options = { limits: { ...patientLimits, ...changes }, scope: { caller: { id: 'k' } } };
  await expect(start(body, options).output).rejects.toThrow(message);
  expect(await start('return 1').output).toBe(1);
});

test("one caller's busy steps hold up no other caller, and stop when cancelled", async () => {
  const limits = { ...patientLimits, code: 600_000 };
  const busy = Array.from({ length: 200 }, () => start('for (;;) {}', { limits }));
  const ends = Promise.allSettled(busy.map(({ output }) => output));
  expect(await start('return 2', { callerKey: 'b' }).output).toBe(2);
  const reason = new PatchbayError('cancelled', 'Stopped.');
  for (const { cancellation } of busy) cancellation.cancel(reason);
  expect(await ends).toEqual(busy.map(() => ({ status: 'rejected', reason })));
  expect(await start('return 3').output).toBe(3);
});

test('an idle worker does not keep the process alive', async () => {
  const url = (path) => JSON.stringify(pathToFileURL(packageFile(path)));
  const script = `import { runInWorker } from ${url('dist/workflow/expression/code/pool.js')};
import { Cancellation } from ${url('dist/base/cancellation.js')};
const job = { program: '() => 42', data: '{}', timeMs: 9000, memoryBytes: 2 ** 24 };
console.log((await runInWorker(job, '', new Cancellation())).json);`;
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], {
    timeout: 20_000,
  });
  expect(stdout).toBe('42\n');
});
