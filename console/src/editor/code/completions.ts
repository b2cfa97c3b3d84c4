import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import { valueAt } from '../../../../src/base/value-paths.ts';

const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;
const REFERENCE = /[\p{L}_$](?:[\p{L}\p{N}_$]|\??\.|\[\d+\])*$/u;
const MOST_OPTIONS = 200;

function glimpse(value: unknown): string {
  if (Array.isArray(value)) return `[${value.length}]`;
  if (isPlainObject(value)) return '{…}';
  return value === undefined ? '' : JSON.stringify(typeof value === 'string' ? value.slice(0, 30) : value);
}

const member = (name: string): string => (NAME.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`);

function membersOf(value: unknown): [string, unknown][] {
  if (Array.isArray(value))
    return [
      ['[0]', value[0]],
      ['.length', value.length],
    ];
  const entries = isPlainObject(value) ? Object.entries(value).slice(0, MOST_OPTIONS) : [];
  return entries.map(([name, inner]) => [member(name), inner]);
}

const parentIn = (typed: string): string | undefined => /^(.*?)\??\.[^.]*$/.exec(typed)?.[1];

/** The references that continue what has been typed. `known` holds the names in scope, with sample values. */
function referencesAfter(typed: string, known: PlainObject): [string, unknown][] {
  const parent = parentIn(typed);
  if (parent !== undefined) {
    const members = membersOf(valueAt(known, parent.split(/[?.[\]]+/).filter(Boolean)));
    return members.map(([name, value]) => [parent + name, value]);
  }
  return Object.entries(known).flatMap(([name, value]): [string, unknown][] =>
    ['args', 'steps', 'env'].includes(name) ? referencesAfter(`${name}.`, known) : [[name, value]],
  );
}

/** Completes inside `${{ }}`, or anywhere in `code`. In plain text, `args.` and the like bring their own braces. */
export function completeReferences(
  context: CompletionContext,
  known: PlainObject,
  isCode: boolean,
): CompletionResult | null {
  const before = context.state.sliceDoc(0, context.pos);
  const inside = isCode || before.lastIndexOf('${{') > before.lastIndexOf('}}');
  const typed = REFERENCE.exec(before.slice(-200))?.[0] ?? '';
  const justOpened = /\$\{\{ ?$/.test(before);
  if (!(inside ? typed || justOpened || context.explicit : typed.includes('.'))) return null;
  const references = referencesAfter(typed, known);
  if (references.some(([label]) => label === typed) && inside && !context.explicit) return null;
  const closed = isCode || /^[^{]*\}\}/.test(context.state.sliceDoc(context.pos));
  const parent = inside ? parentIn(typed) : undefined;
  const options = references.map(
    ([label, value]): Completion => ({
      label,
      displayLabel: parent && label.slice(parent.length).replace(/^\./, ''),
      detail: glimpse(value),
      boost: /^(args|steps)\./.test(label) ? 1 : 0,
      apply: inside ? `${label}${closed ? '' : ' }}'}` : `\${{ ${label} }}`,
    }),
  );
  return { from: context.pos - typed.length, options };
}
