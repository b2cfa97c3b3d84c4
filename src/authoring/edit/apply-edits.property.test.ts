import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Document, isCollection, parse, parseDocument, visit } from 'yaml';
import { applyEdits } from './apply-edits.ts';

const RUNS = { seed: 20270102, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) };

const awkward = ['${{ a ? b : c }}', '${{ x }} #1', '${{ [1, 2] }}', 'a: b', '- x', 'true', '007', '', ' ', '~', '---'];
const lines = ['one\ntwo\n', 'one\n\n  two', '# not a comment\nx', ' led\nx', 'x\n\n', "it's", '"', '查天气 🌦', 'a\tb'];
const text = fc.oneof(
  fc.constantFrom(...awkward, ...lines),
  fc.string({ maxLength: 8 }),
  fc.string({ unit: 'binary' }),
);
const key = fc.constantFrom('id', 'steps', 'http', 'a b', 'x: y', '名', '#k', 'k1', 'k2', 'k3');
const treeOf = (leaf) =>
  fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(leaf, fc.integer(), fc.boolean(), fc.constant(null)),
      tie('list'),
      tie('map'),
    ),
    list: fc.array(tie('value'), { maxLength: 4 }),
    map: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  })).value;
const newValue = treeOf(text);
const oldValue = treeOf(fc.constantFrom(...awkward.filter((item) => item !== ' '), 'plain', ...lines.slice(0, 3)));

/** A file as people save it: comments, gaps, flow collections, quotes, any indentation, CRLF and a BOM. */
const file = fc
  .record({
    data: fc.dictionary(key, oldValue, { minKeys: 2, maxKeys: 4, noNullPrototype: true }),
    dice: fc.infiniteStream(fc.nat(9)),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    crlf: fc.boolean(),
    bom: fc.boolean(),
  })
  .map(({ data, dice, indent, indentSeq, crlf, bom }) => {
    const document = new Document(data, { aliasDuplicateObjects: false });
    const roll = () => dice.next().value;
    let count = 0;
    visit(document, {
      Node(role, node, parents) {
        if (parents.length === 1 || parents.some((parent) => parent.flow)) return;
        if (isCollection(node)) node.flow = roll() < 2;
        else if (typeof node.value === 'string' && !node.value.includes('\n') && roll() < 2) node.type = 'QUOTE_SINGLE';
        if (role === 'value' && !isCollection(node) && roll() < 3) node.comment = ` note ${count++}`;
        if (role !== 'value' && roll() < 2) node.commentBefore = ` note ${count++}`;
        if (role !== 'value' && roll() < 2) node.spaceBefore = true;
      },
    });
    const written = document.toString({ indent, indentSeq, lineWidth: 0 });
    return (bom ? '\uFEFF' : '') + (crlf ? written.replaceAll('\n', '\r\n') : written);
  })
  .filter((source) => parseDocument(source).errors.length === 0);

function pathsIn(value, path = []) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const next = [...path, Array.isArray(value) ? Number(name) : name];
    return [next, ...pathsIn(inner, next)];
  });
}
const at = (data, path) => path.reduce((value, part) => value[part], data);
const pick = (items, choice) => items[choice % items.length];

/** The text before and after the lines that hold the entry at `path`, by the library's own positions. */
function surroundings(source, path) {
  const document = parseDocument(source, { keepSourceTokens: true });
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const node = document.getIn(path, true);
  const pair = parent.items.find((item) => item.value === node);
  const dash = parent.srcToken.items[path.at(-1)]?.start.find(({ type }) => type === 'seq-item-ind');
  const start = pair?.key.range[0] ?? dash?.offset ?? node.range[0];
  const end = source.indexOf('\n', Math.max(start, node.range[1] - 1));
  return [source.slice(0, start), source.slice(end + 1)];
}

const onSomePath = (extra, check) =>
  fc.assert(
    fc.property(file, fc.nat(), extra, (source, choice, more) => {
      const data = parse(source);
      const path = pick(pathsIn(data), choice);
      check({ source, data, path, parent: at(data, path.slice(0, -1)), last: path.at(-1) }, more);
    }),
    RUNS,
  );

function expectMeaning(result, source, data) {
  expect(parse(result)).toEqual(data);
  expect(result.startsWith('\uFEFF')).toBe(source.startsWith('\uFEFF'));
  expect(result).not.toMatch(source.includes('\r\n') ? /(?<!\r)\n/ : /\r/);
}

function expectAround(result, [before, after]) {
  expect(result.slice(0, before.length)).toBe(before);
  expect(result.slice(result.length - after.length)).toBe(after);
}

/** True when `longer` is `shorter` with one run of characters put in. */
function differsByOneRun(shorter, longer) {
  let same = 0;
  while (same < shorter.length && shorter[same] === longer[same]) same++;
  return longer.endsWith(shorter.slice(same));
}

it('sets a value and keeps the rest byte for byte', () => {
  onSomePath(newValue, ({ source, data, path, parent, last }, value) => {
    const result = applyEdits(source, [{ op: 'set', path, value }]);
    parent[last] = value;
    expectMeaning(result, source, data);
    expectAround(result, surroundings(source, path));
  });
});

it('gives the same text for many edits at once as for one at a time', () => {
  onSomePath(fc.array(fc.tuple(fc.nat(), text), { minLength: 2, maxLength: 6 }), ({ source, data }, changes) => {
    const leaves = pathsIn(data).filter((path) => typeof at(data, path) === 'string');
    fc.pre(leaves.length > 1);
    const edits = changes.map(([choice, value]) => ({ op: 'set', path: pick(leaves, choice), value }));
    expect(applyEdits(source, edits)).toBe(edits.reduce((current, edit) => applyEdits(current, [edit]), source));
  });
});

it('adds an entry without changing a byte that was there', () => {
  onSomePath(fc.tuple(newValue, fc.nat(1)), ({ source, data, path, parent, last }, [value, after]) => {
    const edit = Array.isArray(parent)
      ? { op: 'insert', path: path.with(-1, last + after), value }
      : { op: 'set', path: path.with(-1, 'new'), value, before: after ? [] : [last] };
    const result = applyEdits(source, [edit]);
    if (Array.isArray(parent)) parent.splice(last + after, 0, value);
    else parent.new = value;
    expectMeaning(result, source, data);
    expect(differsByOneRun(source, result)).toBe(true);
  });
});

it('removes an entry by cutting one run of text', () => {
  onSomePath(fc.constant(0), ({ source, data, path, parent, last }) => {
    const result = applyEdits(source, [{ op: 'remove', path }]);
    if (Array.isArray(parent)) parent.splice(last, 1);
    else delete parent[last];
    expectMeaning(result, source, data);
    if (Object.keys(parent).length > 0) expect(differsByOneRun(result, source)).toBe(true);
    else expectAround(result, surroundings(source, path.slice(0, -1)));
  });
});

it('renames a key and keeps the rest byte for byte', () => {
  onSomePath(text, ({ source, data, path, parent, last }, name) => {
    fc.pre(typeof last === 'string' && !(name in parent));
    const result = applyEdits(source, [{ op: 'rename', path, key: name }]);
    parent[name] = parent[last];
    delete parent[last];
    expectMeaning(result, source, data);
    expectAround(result, surroundings(source, path));
  });
});

it('moves an item to any list, and keeps the comments of a reordered one', () => {
  onSomePath(fc.tuple(fc.nat(), fc.nat()), ({ source, data, path, parent, last }, [choice, place]) => {
    fc.pre(Array.isArray(parent));
    const outside = (other) => !path.every((part, index) => other[index] === part);
    const list = pick(
      pathsIn(data).filter((other) => Array.isArray(at(data, other)) && outside(other)),
      choice,
    );
    const target = at(data, list);
    const index = place % (target.length + 1);
    const result = applyEdits(source, [{ op: 'move', from: path, to: [...list, index] }]);
    const [item] = parent.splice(last, 1);
    target.splice(target === parent && index > last ? index - 1 : index, 0, item);
    expectMeaning(result, source, data);
    const notes = (yaml) => (yaml.match(/# note \d+/g) ?? []).sort();
    if (target === parent) expect(notes(result)).toEqual(notes(source));
  });
});
