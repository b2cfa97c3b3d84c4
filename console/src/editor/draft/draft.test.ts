import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Draft, hasUnsavedWork } from './draft.ts';
import { mergeFormChange, mergeTexts, mergeValues } from './merge.ts';

const LABELS = { mine: 'mine', theirs: 'theirs' };
const HALF_TYPED = { typed: '{', fault: 'Not JSON', label: 'Input' };
const FILE = 'notes:\n  - first\n  - second\n  - third\n  - fourth\n';

/** An editor and the file that it edits, which is written only while it holds the draft's base, as the server does. */
function open(source = FILE) {
  const draft = new Draft(source, [], (message) => expect.fail(message));
  const editor = {
    draft,
    file: source,
    text: () => draft.settled().source,
    edit: (change) => draft.change((state) => ({ source: change(state.source) })),
    poll: () => draft.follow(editor.file),
    discard: () => draft.load(editor.file),
    merge() {
      const { source: mine, base } = draft.settled();
      draft.load(mergeTexts(mine, base, editor.file, LABELS).source, editor.file);
    },
    publish() {
      const { source: mine, base, unreadable } = draft.settled();
      if (unreadable || base !== editor.file) return false;
      editor.file = mine;
      draft.published(mine, base);
      return true;
    },
  };
  return editor;
}

describe('undo', () => {
  it.each(['merge', 'discard'])('after a %s brings back the old base, so a save is a conflict again', (way) => {
    const editor = open();
    editor.edit((text) => text.replace('first', 'mine'));
    editor.file = FILE.replace('fourth', 'theirs');
    editor[way]();
    editor.draft.undo();
    expect(editor.publish()).toBe(false);
    editor.merge();
    expect(editor.publish()).toBe(true);
    expect(editor.file).toBe(FILE.replace('first', 'mine').replace('fourth', 'theirs'));
  });

  it('after a change was followed cannot erase that change', () => {
    const editor = open();
    editor.file = FILE.replace('fourth', 'theirs');
    editor.poll();
    editor.draft.undo();
    editor.edit((text) => text.replace('first', 'mine'));
    expect(editor.publish()).toBe(false);
  });

  it("after one's own save is a change that can be published", () => {
    const editor = open();
    editor.edit((text) => text.replace('first', 'mine'));
    editor.publish();
    editor.draft.undo();
    editor.poll();
    expect([editor.publish(), editor.file]).toEqual([true, FILE]);
  });
});

it('does not follow the file over a keystroke that is still on its way, and counts unfinished fields as work', () => {
  const { draft } = open();
  draft.setUnfinished({ node: [], field: 'Input' }, HALF_TYPED);
  expect(hasUnsavedWork(draft.snapshot())).toBe(true);
  draft.type('yaml', () => ({ source: `${FILE}# typed\n` }));
  draft.follow('notes: []\n');
  expect(draft.snapshot()).toMatchObject({ source: `${FILE}# typed\n`, base: FILE });
});

it('keeps what is half typed with its node, through a rename and moves, until the node is removed', () => {
  const { draft } = open('tools:\n  a:\n    steps: [{ set: 1 }, { set: 2 }, { set: 3 }]\n');
  const step = (index) => ['tools', 'b', 'steps', index];
  draft.setUnfinished({ node: ['tools', 'a', 'steps', 1], field: 'Value' }, HALF_TYPED);
  const nodes = [
    { op: 'rename', path: ['tools', 'a'], key: 'b' },
    { op: 'move', from: step(2), to: step(0) },
    { op: 'move', from: step(2), to: step(1) },
    { op: 'insert', path: step(0), value: { set: 0 } },
    { op: 'remove', path: step(2) },
  ].map((edit) => {
    draft.change(() => ({ edits: [edit] }));
    return draft.snapshot().unfinished[0]?.node;
  });
  expect(nodes).toEqual([step(1), step(2), step(1), step(2), undefined]);
});

it("merges across line endings and a BOM, and takes the file's", () => {
  const asSaved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const mine = FILE.replace('notes', 'lines');
  expect(mergeTexts(mine, FILE, asSaved(FILE.replace('fourth', 'theirs')), LABELS)).toEqual({
    conflict: false,
    source: asSaved(mine.replace('fourth', 'theirs')),
  });
});

it("applies a form's late change without undoing what happened meanwhile", () => {
  const base = { http: 'a', pool: 1 };
  expect(mergeValues({ ...base, auth: { bearer: 'x' } }, base, { http: 'b', headers: {} })).toEqual({
    http: 'b',
    auth: { bearer: 'x' },
    headers: {},
  });
});

it('keeps a stored secret when a closed form, which still shows it blank, passes on another', () => {
  const shown = { headers: { key: '' } };
  const changed = { ...shown, auth: 'B' };
  expect(mergeFormChange(changed, shown, {}, { headers: { key: 'A' } })).toEqual({ headers: { key: 'A' }, auth: 'B' });
  expect(mergeFormChange(changed, shown, {}, {})).toEqual(changed);
});

it('never loses a word that either side wrote, whatever the order of edits, undo, merges and saves', () => {
  const action = fc.record({
    kind: fc.constantFrom(
      ...'edit edit type outside outside poll undo undo redo merge discard resolve publish publish'.split(' '),
    ),
    line: fc.nat(),
    inPlace: fc.boolean(),
  });
  const wordsIn = (text) => text.match(/\b(mine|theirs)\d+/g) ?? [];
  /** Adds a line, or a word to a line that is there. */
  function write(text, word, { line, inPlace }) {
    const lines = text.split('\n');
    const items = lines.flatMap((each, index) => (each.startsWith('  - ') ? [index] : []));
    const at = items[line % items.length];
    return (inPlace ? lines.with(at, `${lines[at]} ${word}`) : lines.toSpliced(at, 0, `  - ${word}`)).join('\n');
  }
  let publishedAfterMerge = 0;
  fc.assert(
    fc.property(fc.array(action, { minLength: 20, maxLength: 60, size: 'max' }), (actions) => {
      const editor = open();
      const { draft } = editor;
      const theirs = [];
      let merged = false;
      for (const [count, step] of actions.entries()) {
        const before = step.kind === 'outside' ? draft.snapshot() : draft.settled();
        const unsaved = wordsIn(before.source).filter((word) => !wordsIn(before.base).includes(word));
        const mine = ({ source }) => ({ source: write(source, `mine${count}`, step) });
        if (step.kind === 'edit') draft.change(mine);
        else if (step.kind === 'type') draft.type('yaml', mine);
        else if (step.kind === 'resolve') editor.edit((text) => text.replace(/^[<=>]{7}.*\n/gm, ''));
        else if (step.kind === 'undo' || step.kind === 'redo') draft[step.kind]();
        else if (step.kind === 'outside') {
          theirs.push(`theirs${count}`);
          editor.file = write(editor.file, theirs.at(-1), step);
        } else if (step.kind === 'publish') {
          if (editor.publish() && merged) publishedAfterMerge++;
        } else editor[step.kind]();
        merged ||= step.kind === 'merge' && before.base !== editor.file;

        expect(wordsIn(editor.file)).toEqual(expect.arrayContaining(theirs));
        if (step.kind === 'discard' && before.source !== editor.file) {
          draft.undo();
          expect(draft.snapshot()).toMatchObject({ source: before.source, base: before.base });
          draft.redo();
        } else if (!['undo', 'redo'].includes(step.kind))
          expect(wordsIn(draft.snapshot().source)).toEqual(expect.arrayContaining(unsaved));
      }
      draft.settled();
    }),
    { seed: 17, numRuns: 300 },
  );
  expect(publishedAfterMerge).toBeGreaterThan(100);
});
