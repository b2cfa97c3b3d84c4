import type { AnyNode, BlockStatement, Program } from 'acorn';
import type { PlainObject } from '../../../base/exact-json.ts';
import { acorn, OPENING, PARSER_OPTIONS, requireOnUse, withoutPosition } from '../parse.ts';
import { checkReferences } from '../references.ts';
import { namedData } from '../sandbox/named-data.ts';
import { guardedSource } from '../sandbox/program.ts';
import type { Evaluate, TemplateSite } from '../types.ts';

export interface CompiledCode {
  /** JavaScript with the same line numbers as the author's text. */
  program: string;
  /** The parts of the scope that the code names. */
  pick: Evaluate<PlainObject>;
}

/** Such as `line 2 of the code (return total)`. */
export function describeLine(body: string, line: number | undefined): string {
  if (line === undefined) return 'the code';
  const lines = body.trimEnd().split('\n');
  const number = Math.min(line, lines.length);
  return `line ${number} of the code (${lines[number - 1]?.trim().slice(0, 100)})`;
}

/** Takes the body of a TypeScript function. A fault is reported to the site, and the result is then unused. */
export function compileCode(body: string, site: TemplateSite): CompiledCode {
  const report = (message: string, remedy: string, line: number | undefined): void =>
    site.report(site.path, message, remedy, line && Math.min(line, body.trimEnd().split('\n').length));
  let parsed: { source: string; tree: Program };
  try {
    parsed = parseTypeScript(`async function __code() {'use strict';${body}\n}`);
  } catch (error) {
    const line = (error as { loc?: { line: number } }).loc?.line;
    const remedy = body.includes(OPENING)
      ? 'Code is never a template: write args.name, not ${{ args.name }}.'
      : 'Write the body of a function, with no import or export, as a block after "code: |".';
    report(`Syntax error at ${describeLine(body, line)}: ${withoutPosition(error)}.`, remedy, line);
    return { program: '', pick: () => ({}) };
  }
  const { source, tree } = parsed;
  const lineOf = (position: number): number => source.slice(0, position).split('\n').length;
  const lineAt = (position: number): string => describeLine(body, lineOf(position));
  const [wrapper, stray] = tree.body;
  if (stray || wrapper?.type !== 'FunctionDeclaration') {
    const end = wrapper?.end ?? 0;
    report(`A } closes nothing at ${lineAt(end)}.`, 'Remove it, or add its {.', lineOf(end));
  } else {
    const unused = unreturnedValue(wrapper.body, source);
    if (unused)
      report(`The value at ${lineAt(unused.start)} is not used.`, 'Put "return" before it.', lineOf(unused.start));
  }
  const references = checkReferences(tree, site, lineAt);
  const { names, pick } = namedData(references);
  return { program: `(${names}) => (${guardedSource(source, references, false)})()`, pick };
}

export function parseTypeScript(text: string): { source: string; tree: Program } {
  const parse = (source: string) => ({ source, tree: acorn().parse(source, PARSER_OPTIONS) });
  // Loading sucrase would slow start-up. Only `f<T>(x)` means one thing in JavaScript and another in TypeScript.
  if (!text.includes('<')) {
    try {
      return parse(text);
    } catch {
      // It has types, or a fault that is found again below.
    }
  }
  const { transform }: typeof import('sucrase') = requireOnUse('sucrase');
  return parse(
    transform(text, { transforms: ['typescript'], disableESTransforms: true, keepUnusedImports: true }).code,
  );
}

/** Code that is only `args.a + 1` would quietly give null. */
function unreturnedValue({ body }: BlockStatement, source: string): AnyNode | undefined {
  const last = body.slice(1).at(-1);
  if (last?.type !== 'ExpressionStatement' || /\b(return|throw)\b/.test(source)) return undefined;
  return source.startsWith('console.', last.start) ? undefined : last;
}
