import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  compileCondition,
  compileParts,
  compileValue,
  escapeTemplate,
} from '../../src/workflow/expression/template.ts';
import { evaluate, makeSite, render } from './site.ts';

const args = { text: 'hi', count: 2, none: null, list: [1, 2], nested: { a: 1 }, key: '__proto__', raw: '${{ 1+1 }}' };

function load(raw, compile = compileValue, names?) {
  const site = makeSite({ names });
  compile(raw, site);
  return site.told;
}

describe('values', () => {
  test.each([
    ['${{ args.count }}', 2],
    ['${{args.list}}\n', [1, 2]],
    ['${{ args.count }} ', '2 '],
    ['${{ args.count }}${{ args.count }}', '22'],
    ['${{ args.list }} ${{ args.nested }} ${{ args.none }}', '[1,2] {"a":1} null'],
    ['${{ {a:{b:1}}}}', { a: { b: 1 } }],
    ["${{ '}}' /* }} */ }}", '}}'],
    ["a ${{ '${{' }} b", 'a ${{ b'],
    ['${{ args.raw }}!', '${{ 1+1 }}!'],
    ['${{ args.list[1] + args.text.length }}', 4],
    ['${{ args.gone?.a.b ?? [] }}', []],
    ['${{ args.constructor ?? args[args.key] ?? args.list.map }}', undefined],
    [{ a: '${{ args.gone }}', '${{ args.text }}': ['${{ args.gone }}'] }, { hi: [null] }],
  ])('%j needs no sandbox and gives %j', async (raw, expected) => {
    expect(load(raw).sandbox).toBe(false);
    expect(await render(raw, { args })).toStrictEqual(expected);
  });

  test('a key named __proto__ stays a key', async () => {
    const value = await render({ '${{ args.key }}': '${{ args.nested }}' }, { args });
    expect(JSON.stringify(value)).toBe('{"__proto__":{"a":1}}');
  });

  test('`steps` as a whole does not change as the run goes on', async () => {
    const steps = { a: 1 };
    const value = await evaluate('steps', { steps });
    steps.later = value;
    expect(value).toEqual({ a: 1 });
  });

  test("parts keep the author's text apart from values", () => {
    const [before, part] = compileParts('/users/${{ args.count }}', makeSite());
    expect([before, part.source, part.evaluate({ args })]).toEqual(['/users/', 'args.count', '2']);
  });

  test('escaped text comes back unchanged', async () => {
    const text = fc.array(fc.constantFrom('$', '{', '}', '${{', '}}', "'", '\n', ' ', 'é')).map((all) => all.join(''));
    const comesBack = fc.asyncProperty(text, async (given) => (await render(escapeTemplate(given))) === given);
    await fc.assert(comesBack, { seed: 1, numRuns: 500, examples: [['${{\n']] });
  });
});

describe('absent values', () => {
  const scope = { args, caller: { id: 'k', claims: { team: 'a' } }, env: { SET: 'x' } };

  test.each([
    ['Hi ${{ args.name }}', 'expression_error', '${{ args.name }} has no value'],
    ['${{ `Hi ${args.name}` }}', 'expression_error', 'args.name has no value'],
    ["${{ ('Hi ' + args.name).trim() }}", 'expression_error', 'args.name has no value'],
    ['${{ args.gone.a }}', 'expression_error', 'args.gone has no value'],
    ['${{ args.gone * 2 }}', 'expression_error', 'NaN'],
    ['${{ caller.email }}', 'expression_error', 'caller.email has no value'],
    ["${{ caller.email || 'x' }}", 'expression_error', 'caller.email has no value'],
    ['${{ caller.claims?.tenant }}', 'expression_error', 'caller.claims.tenant has no value'],
    ['${{ caller.claims[args.text] }}', 'expression_error', 'caller.claims.hi has no value'],
    ['${{ (({ email }) => email)(caller) }}', 'expression_error', 'caller.email has no value'],
    ['${{ env.KEY }}', 'missing_env', 'KEY is not set. Add KEY=… to .env'],
    ['${{ btoa(env.KEY) }}', 'missing_env', 'KEY is not set. Add KEY=… to .env'],
  ])('%s is an error', async (raw, code, message) => {
    await expect(render(raw, scope)).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
  });

  test.each([
    ['env.A ?? env.B ?? env.SET', 'x'],
    ["(env.A ?? 'b').toUpperCase()", 'B'],
    ["caller.groups?.includes('a') ?? false", false],
    ['Object.values(caller.claims)', ['a']],
    ['[caller].at(0)', scope.caller],
  ])('%s has a value', async (source, expected) => {
    expect(await evaluate(source, scope)).toEqual(expected);
  });
});

describe('at load', () => {
  test.each([
    ['${{ arg.x }}', 'Did you mean "args"?'],
    ['${{ Mth.max(1) }}', 'Did you mean "Math"?'],
    ['${{ args.list.map((row) => rows) }}', 'Unknown name "rows"'],
    ['${{ env.KEY }}', 'a secret cannot flow into a step'],
    ["${{ args.x + '", 'read the rest as a comment'],
    ['${{ }}', 'is empty'],
    ['${{ args.a args.b }}', 'is not valid JavaScript'],
  ])('%s is refused', (raw, message) => {
    expect(load({ a: [raw] }).problems).toEqual([{ path: ['a', 0], text: expect.stringContaining(message) }]);
  });

  test.each([true, null, 'args.a > 1', '${{ args.a }} > 1', '${{ args.a }} && ${{ args.b }}'])(
    '%j is not a condition',
    (raw) => expect(load(raw, compileCondition).problems[0].text).toContain('exactly one expression'),
  );

  test('references are reported, unless the name is shadowed', () => {
    const source = "${{ [steps.a.rows, steps['b'] ?? 1, args.list.map((steps) => steps.c), Object.keys(steps)] }}";
    expect(load(source).references).toEqual(['steps.a', 'steps.b?', 'args.list']);
  });

  test('a variable must be spelt out, since only those are masked', () => {
    expect(load("${{ env['A' + 'B'] }}", compileValue, ['env']).problems[0].text).toContain('does not name');
  });
});
