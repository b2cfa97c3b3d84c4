import { EditorState, type Extension, Prec } from '@codemirror/state';
import { type Command, keymap } from '@codemirror/view';

const ignoreOnOneLine: Command = ({ state }) => state.doc.lines === 1;

/**
 * Keeps a field that has one line to that line. Enter does nothing, and pasted text loses the line breaks around it.
 * Those inside it stay, as in a certificate, unless the field is `strict`.
 */
export const oneLine = (strict: boolean): Extension => [
  Prec.high(keymap.of([{ key: 'Enter', run: ignoreOnOneLine, shift: ignoreOnOneLine }])),
  EditorState.transactionFilter.of((transaction) => {
    const { startState, newDoc, changes } = transaction;
    if (!transaction.isUserEvent('input') || startState.doc.lines > 1 || newDoc.lines === 1) return transaction;
    const kept: { from: number; to: number; insert: string }[] = [];
    changes.iterChanges((from, to, _from, _to, inserted) => {
      kept.push({ from, to, insert: String(inserted).replace(strict ? /\s*\n\s*/g : /^\s*\n|\n\s*$/g, '') });
    });
    const [first] = kept;
    return { changes: kept, selection: first && { anchor: first.from + first.insert.length }, userEvent: 'input' };
  }),
];

/** A lone expression keeps its value's type, and a line break beside it would make that text. Shift Enter still adds one. */
export const keepLoneExpression: Extension = Prec.high(
  keymap.of([{ key: 'Enter', run: ({ state }) => /^\$\{\{(?!.*\$\{\{).*\}\}$/.test(String(state.doc)) }]),
);
