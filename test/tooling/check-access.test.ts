import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { checkWorkspace } from '../../src/authoring/review/check-workspace.ts';
import { reviewDraft } from '../../src/authoring/review/review-draft.ts';
import { snapshotOf } from '../../src/authoring/review/scratch-runtime.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { formatProblem } from '../../src/workflow/definition/problems.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const tool = (more = {}) => ({ description: 'Pays.', result: 'ok', ...more });
const shop = (pay = {}, top = {}) => stringify({ ...top, tools: { pay: tool(pay), ...top.tools } });

async function check(files, earlier = {}, settings = undefined) {
  const snapshot = await snapshotOf(new FolderWorkspace(makeWorkspace(files), {}));
  const { problems } = await checkWorkspace(snapshot, new Map(Object.entries(earlier)), undefined, settings);
  return problems.map(formatProblem);
}

describe('widened access', () => {
  const staff = { allow: { groups: ['staff'] } };
  const get = { http: { url: 'https://a.invalid/' } };
  const post = { http: { url: 'https://a.invalid/', method: 'POST' } };
  const ask = { ask: 'Sure?' };
  const hosted = (more, top = {}) => stringify({ service: { command: 'x', ...more }, ...top });
  const guarded = { tools: { salaries: tool(staff) } };
  const widenings = async (before, after) =>
    (await check({ 'servers/shop.yaml': after }, { shop: before })).filter((line) => /error|Widens/.test(line));

  const database = { sqlite: './shop.db', hide: ['payroll', '*.phone'], reveal: ['token_count'] };
  const folder = { documents: './handbook', allow: { 'hr/**': { groups: ['hr', 'board'] } } };
  test.each([
    [database, { hide: ['payroll', 'customer.phone'] }, 'no longer hides "*.phone"'],
    [database, { reveal: ['token_count', 'api_key'] }, 'now reveals "api_key"'],
    [database, { hide: ['PAY*', '*.phone', 'audit'], reveal: [] }, undefined],
    [folder, { allow: undefined }, 'shows "hr/**" to callers'],
    [folder, { allow: { 'hr/**': { groups: ['hr', 'staff'] } } }, 'shows "hr/**" to callers'],
    [folder, { allow: { 'hr/pay/**': { groups: ['hr'] } } }, 'shows "hr/**" to callers'],
    [folder, { documents: '.' }, 'serves files outside ./handbook'],
    [folder, { documents: './handbook/hr' }, 'has another folder'],
    [folder, { allow: { HR: { groups: ['hr'] }, legal: { groups: ['law'] } } }, undefined],
  ])('compares what a connection keeps from callers, under any name (%#)', async (entry, change, what) => {
    const before = shop({}, { connections: { data: entry } });
    for (const name of ['data', 'renamed']) {
      const found = await widenings(before, shop({}, { connections: { [name]: { ...entry, ...change } } }));
      expect(found).toEqual(what ? [expect.stringContaining(`the connection "${name}" ${what}`)] : []);
    }
  });

  test('fails a strict check against a commit, which also compares patchbay.yaml', async () => {
    const dir = makeWorkspace({ 'servers/shop.yaml': shop({ ...staff, confirm: true }), 'patchbay.yaml': '{}' });
    const git = (...args) => execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], { cwd: dir });
    for (const command of ['init -q', 'add .', 'commit -qm first']) git(...command.split(' '));
    writeFiles(dir, {
      'servers/shop.yaml': shop(),
      'servers/open.yaml': shop({ steps: [ask], task: true }, { access: 'public' }),
      'patchbay.yaml': 'editors: { hosts: ["*"] }',
    });
    const { code, stdout, stderr } = await runCli(['check', '--strict', '--against', 'HEAD', '--dir', dir]);
    expect(code).toBe(1);
    expect(stderr.trim().split('\n')).toEqual([
      expect.stringMatching(/^patchbay.yaml:1:12: .*"editors.hosts" now has \*/),
      expect.stringMatching(/^servers\/open.yaml:1:1: .*this new server is public/),
      expect.stringMatching(/^servers\/shop.yaml:2:3: warning: Widens access: "pay" admits callers/),
      expect.stringMatching(/^servers\/shop.yaml:2:3: .*"pay" has lost its "confirm"/),
    ]);
    expect(stdout).toMatch(/\nopen +1 +about/);
  });

  test.each([
    ['the server needed a key', shop(), shop({}, { access: 'public' })],
    ['the server was disabled', shop({}, { disabled: true }), shop()],
    ['the server admits callers', shop({}, staff), shop()],
    ['"pay" admits callers', shop(staff), shop({ allow: { groups: ['staff', 'guests'] } })],
    ['"pay" admits callers', shop({ allow: { users: ['a@b.example'] } }), shop({ allow: { users: ['*@b.example'] } })],
    ['"pay" admits callers', shop({ allow: { scopes: ['pay'] } }), shop({ allow: { scopes: ['pay:read'] } })],
    ['"pay" admits callers', shop({}, { toolRules: { 'p*': staff } }), shop({}, { toolRules: { 'q*': staff } })],
    ['"drop_*" admits callers', hosted({}, { toolRules: { 'drop_*': staff } }), hosted({})],
    ['"hi" admits', ...[staff, {}].map((rule) => shop({}, { prompts: { hi: { result: 'Hi', ...rule } } }))],
    ['tools "drop" are no longer', hosted({ excludeTools: ['drop'] }), hosted({})],
    ['tools "*" are no longer', hosted({ includeTools: ['get'] }), hosted({})],
    ['takes more calls', shop({ rateLimit: { calls: 5 } }), shop({ rateLimit: { calls: 5, per: '1s' } })],
    [
      'takes more calls',
      shop({}, { rateLimit: { concurrent: 1, shared: true } }),
      shop({}, { rateLimit: { concurrent: 1 } }),
    ],
    ['no longer masks "card"', shop({ sensitive: ['card', 'pin'] }), shop({ sensitive: ['PIN'] })],
    ['has lost its "ask"', shop({ steps: [ask, post] }), shop({ steps: [post] })],
    ['without a yes', shop({ steps: [ask] }), shop({ steps: [{ ...ask, if: '${{ false }}' }] })],
    ['without a yes', shop({ steps: [ask] }), shop({ steps: [{ ask: { message: '?', onDecline: 'continue' } }] })],
    ['acts before it asks', shop({ steps: [ask, post] }), shop({ steps: [post, ask] })],
    ['filter by caller', shop({ result: '${{ caller.email }}' }), shop()],
    ['now writes', shop({ steps: [get] }), shop({ steps: [post] })],
    ['shares a cache', shop({ steps: [get] }), shop({ steps: [{ ...get, cache: { for: '1m', shared: true } }] })],
    ['private addresses', shop({ steps: [get] }), shop({ steps: [{ http: { ...get.http, allowPrivate: true } }] })],
    ['calls shop/salaries', shop({}, guarded), shop({ steps: [{ call: { tool: 'shop/salaries' } }] }, guarded)],
    [
      'calls shop/salaries',
      ...[{}, staff].map((rule) =>
        shop({ steps: [{ call: { tool: 'shop/salaries' } }] }, { tools: { salaries: tool(rule) } }),
      ),
    ],
    ['files outside servers', ...['servers', '.'].map((folder) => shop({}, { resources: { docs: { folder } } }))],
  ])('%s (%#)', async (message, before, after) => {
    expect(await widenings(before, after)).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    [shop(staff), shop({}, staff)],
    [shop(staff), shop({}, { toolRules: { '*': staff } })],
    [shop({ allow: { scopes: ['pay:read'] } }), shop({ allow: { scopes: ['pay'] } })],
    [shop({ rateLimit: { calls: 60 } }), shop({ rateLimit: { calls: 1, per: '1s' } })],
    [shop({ steps: [ask, post] }), shop({ confirm: true, steps: [post] })],
    [shop({ steps: [ask, post] }), shop({ steps: [get, { ask: 'Really?' }, post] })],
    [shop(staff), shop({}, { disabled: true, access: 'public' })],
  ])('is not a rule that was moved, reworded or tightened (%#)', async (before, after) => {
    expect(await widenings(before, after)).toEqual([]);
  });

  test.each([
    ['signIn: { passwords: false }', 'signIn: {}', '"signIn.passwords" is switched on'],
    ['signIn: {}', '', '"signIn" is gone'],
    ['rateLimit: { calls: 5 }', 'rateLimit: { calls: 6 }', 'lets more calls through'],
    ['', 'allowedOrigins: [https://a.example]', 'now has https://a.example'],
  ])('in patchbay.yaml, from %j to %j', async (before, after, message) => {
    expect(await check({ 'patchbay.yaml': after }, {}, before)).toEqual([expect.stringContaining(message)]);
  });
});

describe('an undeclared argument', () => {
  const input = object({ city: { type: 'string' } });

  test('is shown on Save, at the step that reads it', async () => {
    const { runtime } = await openWorkspace({});
    const { problems } = await reviewDraft(runtime, 'shop', shop({ input, steps: [{ set: '${{ args.citty }}' }] }));
    expect(problems).toMatchObject([
      { severity: 'warning', path: ['tools', 'pay', 'steps', 0, 'set'], remedy: expect.stringContaining('"city"') },
    ]);
  });

  test.each([
    [shop({ result: '${{ args["town"] ?? 1 }}' }), 'reads args.town, which is not in its "input"'],
    [shop({ input, steps: [{ code: 'return args.town.trim()' }] }), 'reads args.town'],
    [shop({}, { prompts: { hi: { arguments: { a: {} }, result: '${{ args.a }} ${{ args.b }}' } } }), 'reads args.b'],
    [shop({}, { resources: { r: { uri: 'a://b/{id}{?q}', result: '${{ args.id + args.q + args.x }}' } } }), 'args.x'],
    [
      shop({ steps: [{ call: { tool: 'shop/find', args: { town: 1 } } }] }, { tools: { find: tool({ input }) } }),
      'shop/find has no argument "town"',
    ],
  ])('is found by check (%#)', async (source, message) => {
    expect(await check({ 'servers/shop.yaml': source })).toEqual([expect.stringContaining(message)]);
  });

  test.each([
    object({}, { additionalProperties: true }),
    object({}, { allOf: [{ $ref: '#/$defs/place' }], $defs: { place: input } }),
  ])('is not one that the schema takes in another way (%#)', async (open) => {
    const source = shop({ input: open, result: '${{ args.city }}' }, { discovery: 'search' });
    expect(await check({ 'servers/shop.yaml': source })).toEqual([]);
  });
});
