import { describe, expect, it } from 'vitest';
import { applyEdits } from './apply-edits.ts';

const set = (path, value, before) => ({ op: 'set', path, value, before });
const remove = (...path) => ({ op: 'remove', path });

describe('an edit', () => {
  it.each([
    ['keeps a comment and its spacing', 'a: 1    # one\nb: 2\n', set(['a'], 5), 'a: 5    # one\nb: 2\n'],
    ['drops quotes that only the old value needed', 'a: ""\n', set(['a'], 'y'), 'a: y\n'],
    ['keeps double quotes', 'a: "x"\n', set(['a'], 'y'), 'a: "y"\n'],
    ['keeps the quotes', "a: 'x'\n", set(['a'], 'y'), "a: 'y'\n"],
    ['keeps a BOM, CRLF and no last break', '\uFEFFa: 1\r\nb: 2', set(['c'], 3), '\uFEFFa: 1\r\nb: 2\r\nc: 3'],
    ['keeps a block', 'a: | # js\n     x\n     y\nb: 1\n', set(['a'], 'x\nz\n'), 'a: | # js\n     x\n     z\nb: 1\n'],
    ['keeps folding', 'a: >-\n  x\n  y\n', set(['a'], 'x z'), 'a: >-\n  x z\n'],
    ['writes lines as a block', 'a: x # c\n', set(['a'], 'x\ny'), 'a: |- # c\n  x\n  y\n'],
    ['quotes lines above a deep comment', 'a: x\n    # c\n', set(['a'], 'x\ny'), 'a: "x\\ny"\n    # c\n'],
    ['leaves an expression plain', 'a:\n', set(['a'], '${{ args.x }}'), 'a: ${{ args.x }}\n'],
    ['quotes a colon', 'a: 1\n', set(['a'], '${{ x ? 1 : 2 }}'), 'a: "${{ x ? 1 : 2 }}"\n'],
    ['quotes a hash', 'a: 1\n', set(['a'], 'No #${{ x }}'), 'a: "No #${{ x }}"\n'],
    ['quotes inside braces', 'a: { b: 1 }\n', set(['a', 'c'], '${{ x }}'), 'a: { b: 1, c: "${{ x }}" }\n'],
    ['keeps text that looks like a number', 'a: x\n', set(['a'], '007'), 'a: "007"\n'],
    ['starts an empty file', '# mine\n', set(['a', 'b'], 1), '# mine\na:\n  b: 1\n'],
    ['opens an empty map', 'a: {} # c\n', set(['a', 'b'], ['x']), 'a: # c\n  b: [x]\n'],
    ['puts a key first', '- b: 1\n', set([0, 'id'], 'x', ['b']), '- id: x\n  b: 1\n'],
    [
      'indents as the file does',
      'a:\n    b:\n    - x\n',
      set(['a', 'c', 'd'], [{ e: 1 }]),
      'a:\n    b:\n    - x\n\n    c:\n        d:\n        - e: 1\n',
    ],
    [
      'changes only what differs in a whole value',
      'a:\n  b: 1 # one\n  c: [x, y] # two\n  d: 3\n',
      set(['a'], { b: 1, n: 0, c: ['x', 'z', 'y'] }),
      'a:\n  b: 1 # one\n  n: 0\n  c: [x, z, y] # two\n',
    ],
    ['sees a rename in a whole value', 'a:\n  b: 1 # one\n', set(['a'], { c: 1 }), 'a:\n  c: 1 # one\n'],
    ['removes a comment with its entry', 'a: 1\n\n# b\nb: 2\n\nc: 3\n', remove('b'), 'a: 1\n\nc: 3\n'],
    ["keeps the file's opening comment", '# file\na: 1\nb: 2\n', remove('a'), '# file\nb: 2\n'],
    ['removes the key after a dash', '- a: 1\n  b: 2\n', remove(0, 'a'), '- b: 2\n'],
    ['leaves an empty list', 'a:\n  - x\nb: 1\n', remove('a', 0), 'a: []\nb: 1\n'],
    ['removes a line of a flow list', 'a: [\n  x, # 1\n  y # 2\n  ]\n', remove('a', 1), 'a: [\n  x, # 1\n  ]\n'],
    ['renames', 'a: 1 # c\n', { op: 'rename', path: ['a'], key: 'b: c' }, '"b: c": 1 # c\n'],
    [
      'moves an item with its comments into a deeper list',
      's:\n  # why\n  - a: 0x10 # hex\n  - t: []\n',
      { op: 'move', from: ['s', 0], to: ['s', 1, 't', 0] },
      's:\n  - t:\n      # why\n      - a: 0x10 # hex\n',
    ],
    [
      'reorders a map',
      't:\n  a: 1\n  b: 2\n  c: 3\n',
      { op: 'move', from: ['t', 'a'], to: ['t', 2] },
      't:\n  b: 2\n  a: 1\n  c: 3\n',
    ],
    [
      'copies an entry under a new name',
      't:\n  a:\n    x: 1 # c\n',
      { op: 'copy', from: ['t', 'a'], to: ['t', 1], key: 'b' },
      't:\n  a:\n    x: 1 # c\n\n  b:\n    x: 1 # c\n',
    ],
    ['writes out an alias', 'a: &x { n: 1 }\nb: *x\n', set(['b', 'n'], 2), 'a: &x { n: 1 }\nb:\n  n: 2\n'],
    [
      'overrides a merged key whole',
      'a: &x { h: { n: 1 } }\nb:\n  <<: *x\n  c: 1\n',
      set(['b', 'h', 'm'], 2),
      'a: &x { h: { n: 1 } }\nb:\n  <<: *x\n  c: 1\n  h:\n    n: 1\n    m: 2\n',
    ],
    ['keeps an anchor', 'a: &x\n  n: 1\nb: *x\n', remove('a', 'n'), 'a: &x {}\nb: *x\n'],
  ])('%s', (_name, source, edit, expected) => {
    expect(applyEdits(source, [edit])).toBe(expected);
  });

  it.each([
    ['a: [\n', set(['a'], 1), /not valid YAML/],
    ['a: 1\nb: 2\n', { op: 'rename', path: ['a'], key: 'b' }, /"b" is taken/],
    ['a: &x 1\nb: *x\n', remove('a'), /other parts of the file/],
    ['a: &x { n: 1 }\nb: { <<: *x }\n', remove('b', 'n'), /other parts of the file/],
    ['- s: []\n', { op: 'move', from: [0], to: [0, 's', 0] }, /into itself/],
  ])('is refused on %j', (source, edit, message) => {
    expect(() => applyEdits(source, [edit])).toThrow(message);
  });
});
