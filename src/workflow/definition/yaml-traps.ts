import { type Document, isMap, isNode, isScalar, isSeq, type Scalar, type YAMLError, type YAMLMap } from 'yaml';
import type { Written } from '../written.ts';
import { outOfBounds, TOO_DEEP } from './yaml-bounds.ts';
import { type Place, settleNumber } from './yaml-numbers.ts';

export interface Trap {
  /** An error, unless it says otherwise. */
  severity?: 'warning';
  offset: number;
  message: string;
  remedy: string;
}

const JSON_TAG = /^(!|tag:yaml.org,2002:(str|int|float|bool|null|map|seq|merge))$/;
/** Enough of a line to tell what is wrong with it. */
const LONGEST_LINE = 4000;
const QUOTE_IT = 'Put the whole value in quotes, or write it on the next line after ">-".';

/**
 * Syntax errors, and the places where YAML would quietly read something other than what the author meant.
 * Numbers get their final values on the way.
 */
export function findTraps(document: Document, text: string, written?: Written): Trap[] {
  const undecoded = Math.max(text.indexOf('\0'), text.indexOf('\uFFFD'));
  if (undecoded >= 0) {
    return [{ offset: undecoded, message: 'The file is not UTF-8 text.', remedy: 'Save it with the encoding UTF-8.' }];
  }
  // Errors after the first are mostly its echoes.
  const [error] = document.errors;
  if (error) return [pastedTrap(text, error.pos[0]) ?? explain(error, text)];
  const unbounded = outOfBounds(document);
  if (unbounded) return [unbounded];
  if (document.directives?.yaml.version === '1.1') {
    const message = 'YAML 1.1 reads words such as "no" and times such as 12:30 as other values.';
    return [{ offset: text.indexOf('%YAML'), message, remedy: 'Remove this line.' }];
  }
  const traps: Trap[] = [];
  const walk = (node: unknown, place: Place): void => {
    if (!isNode(node)) return;
    if (node.tag && !JSON_TAG.test(node.tag)) {
      const message = `YAML reads "${node.tag.replace('tag:yaml.org,2002:', '!!')}" as a type that JSON does not have.`;
      const offset = text.lastIndexOf('!', node.range?.[0]);
      traps.push({ offset, message, remedy: 'Remove it, or quote a value that starts with "!".' });
    } else if (isScalar(node)) {
      const number = settleNumber(node, place, written);
      if (number) traps.push(number);
      checkScalar(node, text, traps);
    } else if (isSeq(node)) {
      for (const [index, item] of node.items.entries()) walk(item, { ...place, path: [...place.path, index] });
    } else if (isMap(node)) {
      const type = node.get('type');
      for (const { key, value } of node.items) {
        walk(key, { path: place.path, isKey: true, type: undefined });
        walk(value, { path: [...place.path, isScalar(key) ? String(key.source) : ''], isKey: false, type });
      }
      checkKeys(node, traps);
    }
  };
  walk(document.contents, { path: [], isKey: false, type: undefined });
  return traps;
}

/** What a web page or an input method leaves in a line, and looks right. */
const LOOKALIKES = [
  { pattern: /^\s*```/, message: 'This line is a Markdown code fence.', remedy: 'Remove it, and the one at the end.' },
  {
    pattern: /^[ -]*([\w.-]+: *)?(?<!: +)[\u00A0\u2000-\u200B\u202F\u3000]/,
    message: 'This line has a no-break or full-width space where YAML needs a plain one.',
    remedy: 'Type the space again.',
  },
  { pattern: /^[ -]*[\w.-]+：/, message: 'This line has a full-width colon.', remedy: 'Write ": " after the key.' },
];

/** The parser notices such a line only at its end, or at the next one. */
function pastedTrap(text: string, near: number): Trap | undefined {
  const start = text.lastIndexOf('\n', near - 1) + 1;
  const starts = [start, text.lastIndexOf('\n', start - 2) + 1, text.indexOf('\n', near) + 1];
  for (const offset of starts) {
    const found = LOOKALIKES.find(({ pattern }) => pattern.test(restOfLine(text, offset)));
    if (found) return { offset, message: found.message, remedy: found.remedy };
  }
  return undefined;
}

function explain(error: YAMLError, text: string): Trap {
  const [offset] = error.pos;
  if (error.code === 'RESOURCE_EXHAUSTION') return { offset, ...TOO_DEEP };
  const lineStart = text.lastIndexOf('\n', offset - 1) + 1;
  const line = restOfLine(text, lineStart);
  const before = /^((?:[^"']|"[^"]*"|'[^']*')*?)\$\{\{/.exec(line)?.[1];
  if (before !== undefined && /(^|[:-]\s)\s*[{[]/.test(before)) {
    const message = 'An expression inside { } or [ ] needs quotes.';
    return { offset: lineStart + before.length, message, remedy: 'Write it as "${{ … }}".' };
  }
  if (before !== undefined && /:\s/.test(line.slice(before.length))) {
    const message = 'This value holds ": ", which YAML reads as the start of a map.';
    return { offset: lineStart + before.length, message, remedy: QUOTE_IT };
  }
  const message = `This is not valid YAML: ${error.message.replace(/[.;].*$/s, '')}.`;
  if (error.code === 'TAB_AS_INDENT') return { offset, message, remedy: 'Indent with spaces.' };
  if (error.code === 'MULTIPLE_DOCS')
    return { offset, message, remedy: 'Remove the "---": a file holds one document.' };
  if (error.code === 'TAG_RESOLVE_FAILED') return { offset, message, remedy: 'Quote a value that starts with "!".' };
  return {
    offset,
    message,
    remedy: 'Check the indentation, and quote a value that holds ": " or starts with a symbol.',
  };
}

function checkScalar(scalar: Scalar, text: string, traps: Trap[]): void {
  if (scalar.type !== 'PLAIN' || !scalar.range) return;
  const [start, end] = scalar.range;
  // Indented with such spaces, a key is valid YAML, but in the wrong map.
  const misindented = /^[\u00A0\u3000]/.test(text[start] ?? '') && text[end] === ':' && pastedTrap(text, start);
  if (misindented) traps.push(misindented);
  // With such a space after its colon, a map's only entry is valid YAML too, as text.
  if (/^[\w.-]+:[\u00A0\u3000]/.test(scalar.source ?? '')) {
    const line = text.lastIndexOf('\n', start) + 1;
    const unspaced = /^[ -]*$/.test(text.slice(line, start)) && pastedTrap(text, start);
    if (unspaced) traps.push({ ...unspaced, severity: 'warning' });
  }
  if (scalar.anchor && !text.includes(`*${scalar.anchor}`)) {
    const message = `YAML reads "&${scalar.anchor}" as an anchor, and leaves it out of the value.`;
    traps.push({ severity: 'warning', offset: text.lastIndexOf('&', start), message, remedy: QUOTE_IT });
  }
  if (text[end] !== ' ' && text[end] !== '\t' && text[end] !== '#') return;
  const comment = /^\s*(#.*)/.exec(restOfLine(text, end))?.[1];
  if (!comment) return;
  const value = text.slice(start, end);
  const cutOpen = value.lastIndexOf('${{') > value.lastIndexOf('}}');
  // After a whole expression, "# …" is a remark, even one that shows another expression.
  const remark = /^#\s/.test(comment) && value.endsWith('}}');
  if (cutOpen || (comment.includes('${{') && !remark)) {
    const message = 'YAML reads everything after " #" as a comment, which cuts off this expression.';
    traps.push({ offset: text.indexOf('#', end), message, remedy: QUOTE_IT });
  } else if (/^#[^\s#]/.test(comment) && (typeof scalar.value === 'string' || value === '')) {
    const message = 'YAML reads everything after " #" as a comment, and leaves it out of the value.';
    const remedy = 'Put the whole value in quotes, or a space after the # of a comment.';
    traps.push({ severity: 'warning', offset: text.indexOf('#', end), message, remedy });
  }
}

function checkKeys(map: YAMLMap, traps: Trap[]): void {
  const seen = new Set<string>();
  for (const { key } of map.items) {
    if (isMap(key) || isSeq(key)) {
      const message = 'YAML reads "{{ }}" as a map inside a map.';
      traps.push({
        offset: key.range?.[0] ?? 0,
        message,
        remedy: 'Write an expression as ${{ … }}, or quote the text.',
      });
    }
    if (!isScalar(key) || typeof key.value === 'symbol') continue;
    const name = String(key.value);
    if (seen.has(name)) {
      traps.push({ offset: key.range?.[0] ?? 0, message: `"${name}" is here twice.`, remedy: 'Remove or rename one.' });
    }
    seen.add(name);
  }
}

function restOfLine(text: string, from: number): string {
  return text.slice(from, from + LONGEST_LINE).split('\n', 1)[0] ?? '';
}
