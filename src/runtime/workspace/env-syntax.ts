import { envFileName } from '../../base/paths.ts';
import type { Problem } from '../../workflow/definition/problems.ts';

const START = /^[ \t\uFEFF]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:(?=[ \t]))([ \t]*)/;
const ONLY_COMMENT = /^\s*(#.*)?$/;
const QUOTE_IT = 'If that is part of the value, put the value in single quotes.';

export interface Assignment {
  name: string;
  value: string;
  /** From the start of its line to the end of its value. */
  range: [start: number, end: number];
}

type Warn = (message: string, remedy: string) => void;

/** Reads .env. A warning names a line that may not mean what it is read as, and never shows a value. */
export function scanEnvFile(text: string): { assignments: Assignment[]; problems: Problem[] } {
  const assignments: Assignment[] = [];
  const problems: Problem[] = [];
  const values = new Map<string, string>();
  let line = 0;
  const warn: Warn = (message, remedy) =>
    problems.push({ severity: 'warning', file: '.env', line, column: 1, path: [], message, remedy });
  for (const { 0: content, index: start } of text.matchAll(/^.*$/gm)) {
    if (text[start - 1] === '\r' && text[start] === '\n') continue;
    line++;
    if (start < (assignments.at(-1)?.range[1] ?? 0) || ONLY_COMMENT.test(content)) continue;
    const [head, name = '', gap] = START.exec(content) ?? [];
    if (head === undefined) {
      warn('This line sets no variable.', 'Write it as NAME=value, or start it with #.');
      continue;
    }
    const from = start + head.length;
    const warnOfValue: Warn = (what, remedy) => warn(`The value of ${name} ${what}.`, remedy);
    const { value, length } =
      quotedValue(text.slice(from), warnOfValue) ?? bareValue(content.slice(head.length), !!gap, warnOfValue);
    if (value.includes('\uFFFD')) warnOfValue('is not UTF-8 text', `Save ${envFileName()} with the encoding UTF-8.`);
    if (values.get(name) && values.get(name) !== value)
      warn(`${name} is set a second time, and this value counts.`, 'Remove one of the two.');
    values.set(name, value);
    assignments.push({ name, value, range: [start, from + length] });
  }
  return { assignments, problems };
}

/** As in a shell, only a # after a space starts a comment. */
function bareValue(rest: string, afterSpace: boolean, warn: Warn): { value: string; length: number } {
  const comment = afterSpace && rest.startsWith('#') ? 0 : rest.search(/(?<=[ \t])#/);
  const value = (comment < 0 ? rest : rest.slice(0, comment)).trimEnd();
  if (comment >= 0 && /[^\s#]/.test(rest[comment + 1] ?? '')) warn('ends at " #", which starts a comment', QUOTE_IT);
  if (/^["'`“‘„]/.test(value))
    warn('starts with a quote that is not a plain, closed one, so it is kept', 'Type both again.');
  warnOfVariables(value, warn);
  return { value: value.trimStart(), length: value.length };
}

/** It ends at the first quote that ends a line. Only one with no quote inside may span lines. */
function quotedValue(rest: string, warn: Warn): { value: string; length: number } | undefined {
  const [quote = ''] = rest;
  if (!/["'`]/.test(quote)) return undefined;
  const firstLineEnd = rest.search(/[\r\n]|$/);
  for (let end = rest.indexOf(quote, 1); end > 0; end = rest.indexOf(quote, end + 1)) {
    const [after = ''] = /^.*/.exec(rest.slice(end + 1)) ?? [];
    const escaped = rest[end - 1] === '\\';
    const inner = rest.slice(1, end).replace(/\r\n?/g, '\n');
    if (end > firstLineEnd && inner.replaceAll(`\\${quote}`, '').includes(quote)) return undefined;
    // A backslash before the last quote is the end of a Windows path.
    if (!ONLY_COMMENT.test(after) || (escaped && after.includes(quote))) continue;
    if (end > firstLineEnd && /\n[A-Z_][A-Z\d_]*=[^\n=]/.test(inner))
      warn('runs on over the variables after it', 'Close its quote on this line.');
    return { value: quote === '"' ? unescaped(inner, warn) : inner, length: end + 1 };
  }
  return undefined;
}

function unescaped(inner: string, warn: Warn): string {
  warnOfVariables(inner, warn);
  if (/^[A-Za-z]:\\/.test(inner)) return inner;
  if (inner.includes('\\\\')) warn('keeps both backslashes of \\\\', 'If that is right, use single quotes.');
  return inner.replace(/\\([nr"])/g, (_escape, letter: string) => ({ n: '\n', r: '\r' })[letter] ?? letter);
}

function warnOfVariables(value: string, warn: Warn): void {
  if (/\$\{\w+[:}-]|^\$[A-Z_]+($|\/)/.test(value))
    warn('seems to name another variable, but is taken as written', `Write the value out. ${QUOTE_IT}`);
}
