import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
/** Escapes and classes that RE2 gives a meaning which JavaScript does not. */
const READ_OTHERWISE = /\\[ACEQaz]|\[:\^?\w+:\]/;
const ESCAPE_CLASS_OR_DOT = /\\.|\[(?:\\.|[^\]\\])*\]|\./gs;

export interface Pattern {
  test(text: string): boolean;
  toString(): string;
}

/** The pattern on an engine whose time is linear in the text, unless it needs look-around or back-references. */
export function linearPattern(source: string): Pattern | undefined {
  if (READ_OTHERWISE.test(source.replaceAll('\\\\', ''))) return undefined;
  const { RE2JS }: typeof import('re2js') = require('re2js');
  // JavaScript's dot leaves out more line ends than RE2's.
  const alike = source.replace(ESCAPE_CLASS_OR_DOT, (part) => (part === '.' ? '[^\\n\\r\\u2028\\u2029]' : part));
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(alike));
    return { test: (text) => compiled.test(text), toString: () => source };
  } catch {
    return undefined;
  }
}

/** Patterns such as `[\w\-\_]` are common in real schemas, and valid only without the Unicode flag. */
export function nativePattern(source: string): RegExp {
  try {
    return new RegExp(source, 'u');
  } catch {
    return new RegExp(source);
  }
}
