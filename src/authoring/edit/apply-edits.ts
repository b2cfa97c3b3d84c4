import { isAlias, visit } from 'yaml';
import { messageOf } from '../../base/errors.ts';
import type { Path } from '../../base/source-place.ts';
import { parentOf, valueAt } from '../../base/value-paths.ts';
import type { Edit } from './edit.ts';
import { differences, editValue, sameValue } from './edit-value.ts';
import { refusal, spliceEdit } from './splice-edit.ts';
import { swapScalars } from './swap-scalars.ts';
import { styleOf } from './write-value.ts';
import { YamlText } from './yaml-text.ts';

const BOM = '\uFEFF';

/**
 * Applies edits to YAML text, one after another, and changes only the lines that they touch. An edit whose result
 * would not mean exactly what was asked is refused.
 */
export function applyEdits(source: string, edits: readonly Edit[]): string {
  if (source.startsWith(BOM)) return BOM + applyEdits(source.slice(1), edits);
  if (source !== '' && !source.endsWith('\n')) {
    return applyEdits(source + (source.includes('\r\n') ? '\r\n' : '\n'), edits).replace(/\r?\n$/, '');
  }
  const fault = faultIn(YamlText.of(source));
  if (fault) throw refusal([], `it is not valid YAML (${fault}). Correct the text first.`);
  return applyEach(source, edits, (current, edit) =>
    edit.op === 'set'
      ? applyEach(current, differences(valueAt(YamlText.of(current).value, edit.path), edit), applyEdit)
      : applyEdit(current, edit),
  );
}

/** Each edit costs a parse of the file, so a run of simple ones, such as a rename's many uses, shares one. */
function applyEach(source: string, edits: readonly Edit[], apply: (source: string, edit: Edit) => string): string {
  let current = source;
  for (let done = 0; done < edits.length; ) {
    const swapped = swapScalars(YamlText.of(current), edits.slice(done));
    current = swapped?.source ?? apply(current, edits[done] as Edit);
    done += swapped?.count ?? 1;
  }
  return current;
}

function applyEdit(source: string, edit: Edit): string {
  const paths = 'path' in edit ? [edit.path] : [edit.from, edit.to];
  const text = YamlText.of(paths.reduce(withoutAliasOn, source));
  const style = styleOf(text);
  for (const blockText of [true, false]) {
    const result = YamlText.of(spliceEdit(text, edit, { ...style, blockText }));
    if (!faultIn(result) && hasEffect(text, result, edit)) return result.source;
  }
  throw refusal(paths[0] ?? [], 'the change would affect other parts of the file. Make it in the YAML text.');
}

function hasEffect(before: YamlText, after: YamlText, edit: Edit): boolean {
  const expected = editValue(before.value, edit);
  if (sameValue(after.value, expected)) return true;
  // A change under an anchor rightly shows wherever its aliases stand too, so only its own place can be foretold.
  const place = 'path' in edit ? edit.path : edit.to;
  return hasAliases(before) && sameValue(valueAt(after.value, place), valueAt(expected, place));
}

/** Writes out an alias that the path leads through, so that the edit does not reach the anchor's other users. */
function withoutAliasOn(source: string, path: Path): string {
  const text = YamlText.of(source);
  const trail = text.trail(parentOf(path));
  if (!isAlias(trail.at(-1)?.value)) return source;
  const alias = path.slice(0, trail.length);
  return spliceEdit(text, { op: 'set', path: alias, value: valueAt(text.value, alias) }, styleOf(text));
}

export function hasAliases({ document }: YamlText): boolean {
  let found = false;
  visit(document, {
    Alias() {
      found = true;
      return visit.BREAK;
    },
  });
  return found;
}

/** Why the text cannot be read, if it cannot. */
export function faultIn(text: YamlText): string | undefined {
  try {
    return text.document.errors[0]?.message ?? void text.value;
  } catch (error) {
    return messageOf(error);
  }
}
