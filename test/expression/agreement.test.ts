import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileExpression, compileSandboxed } from '../../src/workflow/expression/expression.ts';
import { parseTemplate } from '../../src/workflow/expression/parse.ts';
import { checkReferences } from '../../src/workflow/expression/references.ts';
import { loadSandbox } from '../../src/workflow/expression/template.ts';
import { makeSite, patientLimits, evaluate as run } from './site.ts';

const words = (text) => fc.constantFrom(...text.split(' '));
const path = fc
  .tuple(words('args caller'), fc.array(words(".a .a .b ?.a ?.b [0] ?.[1] .length ['a'] [args.key]"), { maxLength: 3 }))
  .map(([root, members]) => root + members.join(''));

const { result } = fc.letrec((tie) => {
  const value = tie('value');
  return {
    value: fc.oneof(
      { maxDepth: 3 },
      path,
      words("0 1 2.5 1e21 '' 'a' '10' '😀' true false null undefined"),
      fc.tuple(value, words('=== !== == != < <= > >= + - * / % && || ?? ??'), value).map((all) => `(${all.join(' ')})`),
      fc.tuple(words('! - + typeof'), value).map((all) => `(${all.join(' ')})`),
      fc.tuple(value, value, value).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      value.map((inner) => `\`<\${${inner}}>\``),
    ),
    result: fc.oneof(
      { maxDepth: 2 },
      value,
      fc.tuple(tie('result'), tie('result')).map(([a, b]) => `[${a}, ${b}]`),
      fc.tuple(tie('result'), tie('result')).map(([a, b]) => `{a: ${a}, 'b c': ${b}}`),
      fc.tuple(path, tie('result')).map(([a, b]) => `(${a} ?? ${b})`),
    ),
  };
});

const leaf = fc.constantFrom(null, true, 0, -3, 0.1, '', 'a', '7', 'é\0\ud800');
const holderOf = (inner) => fc.record({ a: inner, b: inner }, { requiredKeys: [], noNullPrototype: true });
const data = holderOf(fc.oneof(leaf, fc.array(leaf, { maxLength: 2 }), holderOf(fc.oneof(leaf, holderOf(leaf)))));

function outcomeOf(evaluate, scope) {
  try {
    return { value: evaluate(scope) };
  } catch (error) {
    return { code: error.code };
  }
}

test('what is evaluated directly gives what QuickJS gives', async () => {
  await loadSandbox(patientLimits);
  let values = 0;
  const agree = fc.property(result, data, data, (source, args, caller) => {
    const site = makeSite();
    const [parsed] = parseTemplate(`\${{ ${source} }}`, site);
    const direct = compileExpression(parsed, site);
    expect(site.told).toMatchObject({ sandbox: false, problems: [] });
    const sandboxed = compileSandboxed(source, checkReferences(parsed.node, site, String), patientLimits);
    const scope = { args: { ...args, key: 'b' }, caller };
    const outcome = outcomeOf(direct, scope);
    expect(outcome).toStrictEqual(outcomeOf(sandboxed, scope));
    if ('value' in outcome) values++;
  });
  fc.assert(agree, { seed: 7, numRuns: 4000 });
  expect(values).toBeGreaterThan(1000);
});

test('localeCompare agrees with Intl, with and without its short cut', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'aAbBzZ09 ./-_é'), maxLength: 4 });
  const pairs = fc.sample(fc.tuple(text, text), { seed: 3, numRuns: 3000 });
  pairs.push(...pairs.map(([left]) => [left, left.toUpperCase()]));
  const expected = pairs.map(([left, right]) => left.localeCompare(right, 'en-US'));
  expect(await run('args.map(([left, right]) => left.localeCompare(right))', { args: pairs })).toEqual(expected);
});
