import { type Document, isMap, isPair, isScalar, isSeq, type Scalar, type YAMLError, type YAMLMap } from 'yaml';
import { exactNumber } from '../base/exact-json.ts';

export interface Trap {
  offset: number;
  message: string;
  remedy: string;
}

const QUOTE_IT = 'Put the whole value in quotes, or write it on the next line after ">-".';

/**
 * Syntax errors, and the places where YAML would quietly read something other than what the author meant.
 * Integers are narrowed on the way: to a number when no digit is lost, and to text otherwise.
 */
export function findTraps(document: Document, text: string): Trap[] {
  const undecoded = Math.max(text.indexOf('\0'), text.indexOf('\uFFFD'));
  if (undecoded >= 0) {
    return [{ offset: undecoded, message: 'The file is not UTF-8 text.', remedy: 'Save it with the encoding UTF-8.' }];
  }
  // Errors after the first are mostly its echoes.
  const [error] = document.errors;
  if (error) return [pastedTrap(text, error.pos[0]) ?? explain(error, text)];
  const traps: Trap[] = [];
  const walk = (node: unknown): void => {
    if (isScalar(node)) checkScalar(node, text, traps);
    else if (isMap(node)) checkKeys(node, traps);
    if (isMap(node) || isSeq(node)) node.items.forEach(walk);
    else if (isPair(node)) [node.key, node.value].forEach(walk);
  };
  walk(document.contents);
  for (const warning of document.warnings) {
    if (warning.code === 'TAG_RESOLVE_FAILED') traps.push(explain(warning, text));
  }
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
  if (typeof scalar.value === 'bigint') scalar.value = exactNumber(String(scalar.value));
  if (scalar.type !== 'PLAIN' || !scalar.range) return;
  const [start, end] = scalar.range;
  // Indented with such spaces, a key is valid YAML, but in the wrong map.
  const misindented = /^[\u00A0\u3000]/.test(text[start] ?? '') && text[end] === ':' && pastedTrap(text, start);
  if (misindented) traps.push(misindented);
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
  const end = text.indexOf('\n', from);
  return text.slice(from, end < 0 ? undefined : end);
}
