import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { structuredPatch } from 'diff';
import { isPlainObject, parseJson, writeJson } from '../../base/exact-json.ts';
import { matchesGlob } from '../../base/glob.ts';
import { textOf } from '../../workflow/tools/tool-result.ts';
import { type Ending, toYaml } from './test-file.ts';

/** What a record has in place of a hidden value, and what an author writes for one that varies. */
const PLACEHOLDER = /\[(?:secret(?: \w+)?|sensitive|any)\]/g;
const MOST_DIFF_LINES = 80;
const MOST_EDITS = 1000;

/** A result in the form that a test expects it. */
export function endingOf(result: CallToolResult): Ending {
  const { content, structuredContent, isError } = result;
  if (isError) return { error: textOf(result) };
  if (structuredContent !== undefined) return { result: structuredContent };
  return content.length === 1 && content[0]?.type === 'text' ? { result: textOf(result) } : { content };
}

/** The expected value, with each placeholder filled by what stands in its place in the actual one. */
function filled(expected: unknown, actual: unknown): unknown {
  if (typeof expected === 'string') return actual !== undefined && fitsText(expected, actual) ? actual : expected;
  if (Array.isArray(expected) && Array.isArray(actual)) return expected.map((item, at) => filled(item, actual[at]));
  if (!isPlainObject(expected) || !isPlainObject(actual)) return expected;
  return Object.fromEntries(
    Object.entries(expected).map(([key, value]) => [
      key,
      Object.hasOwn(actual, key) ? filled(value, actual[key]) : value,
    ]),
  );
}

function fitsText(expected: string, actual: unknown): boolean {
  const withoutStars = (text: string): string => text.replaceAll('*', '\0');
  const pattern = withoutStars(expected).replace(PLACEHOLDER, '*');
  return pattern === '*' || (typeof actual === 'string' && matchesGlob(pattern, withoutStars(actual)));
}

export const asJson = (value: unknown): unknown => parseJson(writeJson(value));

/** Both are JSON values. The order of keys does not count. */
export const fits = (expected: unknown, actual: unknown): boolean =>
  isDeepStrictEqual(asJson(filled(expected, actual)), actual);

/** The lines that differ, with both values written as YAML. */
export function difference(expected: unknown, actual: unknown): string {
  const before = toYaml(filled(expected, actual), { sortKeys: true });
  const after = toYaml(actual, { sortKeys: true });
  const marked = (mark: string, text: string): string[] =>
    text.split('\n', MOST_DIFF_LINES / 2).flatMap((line) => (line ? [mark + line] : []));
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MOST_EDITS });
  const lines = patch
    ? patch.hunks.flatMap((hunk, index) => (index > 0 ? [' …', ...hunk.lines] : hunk.lines))
    : [...marked('-', before), ' …', ...marked('+', after), ' …'];
  const rest = lines.length - MOST_DIFF_LINES - 2;
  const shown = rest > 0 ? [...lines.slice(0, -rest), ` … and ${rest} more lines`] : lines;
  return ['- expected', '+ actual', '', ...shown.map((line) => `${line[0]} ${line.slice(1)}`)].join('\n');
}
