import { Ajv } from 'ajv';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { saveTest } from '../../src/authoring/replay/save-test.ts';
import { createPatchbay, defineConnection, definePlugin, defineStep, PatchbayError } from '../../src/index.ts';
import { Runtime } from '../../src/runtime/runtime.ts';
import { serverStatuses } from '../../src/runtime/server-status.ts';
import { serverFileJsonSchema } from '../../src/workflow/definition/json-schema.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { textOf } from '../../src/workflow/tools/tool-result.ts';
import { makeWorkspace } from '../support/workspace.ts';

const settings = z.object({
  text: z.string().min(2),
  times: z.int().max(5).default(1),
  mode: z.enum(['loud', 'soft']).optional(),
  to: z.array(z.object({ name: z.string(), age: z.number().optional() })).optional(),
  extra: z.json().optional(),
});
const fileWith = (step, top = '') => `${top}\ntools:\n  t:\n    steps:\n      - ${step}\n`;

async function open(step, { top = '', connections = [], env = {}, files = {}, ...definition } = {}) {
  const probe = defineStep({ name: 'probe', summary: 'Probes.', settings, run: (given) => given, ...definition });
  const dir = makeWorkspace({ 'servers/s.yaml': fileWith(step, top), ...files });
  const plugins = [definePlugin({ steps: [probe], connections })];
  const runtime = await Runtime.open({ dir, env, plugins, log: { level: 'silent' } });
  onTestFinished(() => runtime.close());
  async function call(args = {}) {
    const outcome = await runtime.tools.call('s', 't', { args, identity: localIdentity(), client: { via: 'library' } });
    return { ...outcome, text: textOf(outcome.result), record: await runtime.store.runs.get(outcome.runId) };
  }
  return { runtime, call, problems: runtime.reloader.files.get('s').problems.map(formatProblem) };
}

const failing = (error, times) => {
  const run = vi.fn(() => {
    if (run.mock.calls.length <= times) throw error;
    return 'done';
  });
  return run;
};

test.each([
  ['{ text: hi }', undefined],
  ['{ text: "${{ args.a }}", times: "${{ args.b }}", mode: "${{ args.c }}", to: "${{ args.d }}" }', undefined],
  ['{ text: hi, to: [{ name: a, age: "${{ args.a }}" }, "${{ args.b }}"], extra: [1] }', undefined],
  ['{ times: 1 }', '"text" is missing.'],
  ['{ text: hi, tims: 2 }', 'Unknown key "tims". Did you mean "times"?'],
  ['{ text: "${{ args.a }}", times: 9 }', '"times" is not valid.'],
  ['{ text: hi, mode: lout }', 'Did you mean "loud"?'],
  ['{ text: hi, to: [{ name: "${{ args.a }}", age: old }] }', '"age" must be a number'],
  ['{ text: hi, to: [{ name: a, aeg: "${{ args.a }}" }] }', 'Unknown key "aeg".'],
])('the loader and the JSON Schema agree on %s', async (written, fault) => {
  const { runtime, problems } = await open(`probe: ${written}`);
  expect(problems).toEqual(fault ? [expect.stringContaining(fault)] : []);
  if (fault) expect(problems[0]).toMatch(/^servers\/s.yaml:5:/);
  const schema = JSON.parse(JSON.stringify(serverFileJsonSchema(runtime.plugins.kinds)));
  const fits = new Ajv({ strict: false, logger: false }).compile(schema);
  expect(fits(parse(fileWith(`probe: ${written}`)))).toBe(!fault);
});

test('run gets evaluated, checked settings, which it cannot spoil, and the record has both ends', async () => {
  const run = vi.fn((given, { log, written }) => {
    log(written.text);
    given.extra.push('more');
    return { ...given, big: 2n ** 63n, at: new Date(0) };
  });
  const { call } = await open('probe: { text: "${{ args.text }}", extra: [] }', { run });
  await call({ text: 'first' });
  const { text, record } = await call({ text: 'hi' });
  expect(text).toBe(
    '{"text":"hi","times":1,"extra":["more"],"big":"9223372036854775808","at":"1970-01-01T00:00:00.000Z"}',
  );
  expect(record.steps[0]).toMatchObject({ kind: 'probe', input: { text: 'hi', extra: [] }, output: { times: 1 } });
  expect(JSON.stringify(record.steps[0])).toContain('${{ args.text }}');
  const refused = await call({ text: 7 });
  expect(refused.text).toContain('The "probe" step cannot run: "text" must be text');
  expect(refused.text).not.toContain('may have been made');
  expect(run).toHaveBeenCalledTimes(2);
});

test.each([
  [new Map(), 'the type Map'],
  [{ a: [Number.NaN] }, 'NaN'],
])('an output that JSON would lose is refused: %s', async (output, what) => {
  const { call } = await open('probe: { text: hi }', { effect: 'none', run: () => output });
  expect((await call()).text).toContain(`${what}, which is not JSON`);
});

const reset = new TypeError('fetch failed', { cause: { code: 'ECONNRESET' } });
test.each([
  ['read', reset, 2, 'done'],
  [undefined, reset, 1, 'These writes may have been made'],
  [undefined, new PatchbayError('upstream_error', 'Busy.', { retry: 'unsent' }), 2, 'done'],
  ['read', new Error('a bug'), 1, 'The "probe" step failed: a bug'],
  ['read', 'only text', 1, 'The "probe" step failed: only text'],
])('with the effect %s, after %s, run is called %i times', async (effect, error, times, text) => {
  const run = failing(error, 1);
  const { call } = await open('{ probe: { text: hi }, retry: { delay: 1ms } }', { effect, run });
  expect((await call()).text).toContain(text);
  expect(run).toHaveBeenCalledTimes(times);
});

test('a timeout ends a step that never does, and aborts its signal', async () => {
  const run = vi.fn(() => new Promise(() => {}));
  const { call } = await open('{ probe: { text: hi }, timeout: 20ms }', { effect: 'read', run });
  expect((await call()).error.code).toBe('timeout');
  expect(run.mock.calls[0][1].signal.aborted).toBe(true);
});

test('a connection opens once it can, shows in health, has its secret masked, and is closed', async () => {
  const [opens, close] = [failing(new Error('nobody home'), 1), vi.fn()];
  const connection = defineConnection({
    name: 'vault',
    summary: 'A vault.',
    settings: z.object({ vault: z.string(), token: z.string() }),
    open: async ({ token }) => opens() && token,
    close,
  });
  const { runtime, call } = await open('{ probe: { connection: v, text: hi }, retry: false }', {
    top: 'connections: { v: { vault: here, token: "${{ env.TOKEN }}" } }',
    env: { TOKEN: 'f3a9c1d27b6e4805a1c9' },
    connections: [connection],
    connection,
    run: (_settings, context) => `with ${context.connection}`,
  });
  const status = () => serverStatuses(runtime, '').find(({ id }) => id === 's').health.status;
  expect((await call()).text).toContain('The connection "v" did not open: nobody home');
  expect(status()).toBe('down');
  const [{ text, record }] = await Promise.all([call(), call()]);
  expect([text, record.steps[0].output]).toEqual(['with [secret TOKEN]', 'with [secret TOKEN]']);
  expect(status()).not.toBe('down');
  expect(opens).toHaveBeenCalledTimes(2);
  await runtime.close();
  expect(close).toHaveBeenCalledOnce();
});

test.each([
  ['none', { readOnlyHint: true, openWorldHint: false }, true],
  ['read', { readOnlyHint: true, openWorldHint: true }, false],
  [undefined, { readOnlyHint: false, openWorldHint: true }, false],
])(
  'the effect %s decides the annotations, what editors may save, and what a test runs',
  async (effect, hints, isLocal) => {
    const run = vi.fn(() => 'said');
    const { runtime, call } = await open('probe: { text: hi }', { effect, run });
    const { annotations } = runtime.catalog.composition.find('s/t').listing;
    expect({ readOnlyHint: false, openWorldHint: true, ...annotations }).toMatchObject(hints);
    const identity = { ...localIdentity(), role: 'editor' };
    const saving = new Publisher(runtime).save('new', fileWith('probe: { text: yo }'), { identity });
    expect(
      await saving.then(
        () => 'saved',
        ({ code }) => code,
      ),
    ).toBe(isLocal ? 'saved' : 'forbidden');
    const saved = await saveTest(runtime, (await call()).runId);
    expect(saved.notes).toEqual([]);
    expect(saved.source.includes('replies:')).toBe(!isLocal);
    expect(run).toHaveBeenCalledTimes(isLocal ? 2 : 1);
  },
);

test('createPatchbay takes plug-ins, and refuses one whose name is in use', async () => {
  const plugin = definePlugin({
    steps: [defineStep({ name: 'probe', summary: 'P.', settings, run: ({ text }) => text })],
  });
  const dir = makeWorkspace({ 'servers/s.yaml': fileWith('probe: { text: hi }') });
  await expect(createPatchbay({ dir, plugins: [plugin, plugin] })).rejects.toThrow(/plugins\[1].*"probe" is in use/);
  const patchbay = await createPatchbay({ dir, plugins: [plugin], log: { level: 'silent' } });
  onTestFinished(() => patchbay.close());
  expect((await patchbay.call('s/t')).text).toBe('hi');
});
