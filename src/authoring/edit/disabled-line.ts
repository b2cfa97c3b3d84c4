import { isPlainObject } from '../../base/exact-json.ts';
import { applyEdits, faultIn } from './apply-edits.ts';
import { YamlText } from './yaml-text.ts';

// A server must be stoppable whatever state its file is in, so text that is not valid YAML is handled line by line.

/** A new key goes above these, where a reader sees it. */
const BELOW_THE_HEAD = ['connections', 'service', 'include', 'tools', 'resources', 'prompts'];
const DISABLED_LINE = /(?<=^\uFEFF?)disabled[ \t]*:.*(\r?\n)?/gm;
/** A BOM, comments, directives and the `---` that opens the document. */
const PREAMBLE = /^\uFEFF?(?:(?:[#%].*|---[ \t]*)?\r?\n)*/;

function readMap(source: string) {
  const text = YamlText.of(source.replace(/^\uFEFF/, ''));
  return !faultIn(text) && isPlainObject(text.value) ? text.value : undefined;
}

export function withDisabled(source: string, disabled: boolean): string {
  const path = ['disabled'];
  if (readMap(source))
    return applyEdits(source, [
      disabled ? { op: 'set', path, value: true, before: BELOW_THE_HEAD } : { op: 'remove', path },
    ]);
  const enabled = source.replace(DISABLED_LINE, '');
  const lineBreak = source.includes('\r\n') ? '\r\n' : '\n';
  return disabled ? enabled.replace(PREAMBLE, `$&disabled: true${lineBreak}`) : enabled;
}
