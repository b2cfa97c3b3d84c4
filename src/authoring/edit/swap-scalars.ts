import { isScalar } from 'yaml';
import { valueAt } from '../../base/value-paths.ts';
import type { Edit } from './edit.ts';
import { inline } from './write-value.ts';
import { isBlank, isBlockScalar, YamlText } from './yaml-text.ts';

/** Carries out together the leading edits that put one line of text in place of another, if there are several. */
export function swapScalars(text: YamlText, edits: readonly Edit[]): { source: string; count: number } | undefined {
  const swaps = new Map<number, { end: number; written: string; edit: Edit & { op: 'set' } }>();
  for (const edit of edits) {
    if (edit.op !== 'set' || typeof edit.value !== 'string' || edit.value.includes('\n')) break;
    const entry = text.find(edit.path);
    const old = entry?.value;
    if (!entry || !isScalar(old) || !old.range || isBlank(old) || isBlockScalar(old)) break;
    if (old.value === edit.value || swaps.has(old.range[0])) break;
    swaps.set(old.range[0], { end: entry.end, written: inline(edit.value, entry.collection.flow === true, old), edit });
  }
  if (swaps.size < 2) return undefined;
  let [source, position] = ['', 0];
  for (const [start, { end, written }] of [...swaps].sort(([a], [b]) => a - b)) {
    source += text.source.slice(position, start) + written;
    position = end;
  }
  const result = YamlText.of(source + text.source.slice(position));
  const tookEffect = ({ edit }: { edit: Edit & { op: 'set' } }) => valueAt(result.value, edit.path) === edit.value;
  const sound = result.document.errors.length === 0 && [...swaps.values()].every(tookEffect);
  return sound ? { source: result.source, count: swaps.size } : undefined;
}
