import { PatchbayError } from '../../../base/errors.ts';
import { describeLine, parseTypeScript } from '../code/compile-code.ts';
import { acorn, PARSER_OPTIONS, withoutPosition } from '../parse.ts';

const LONG_INTEGER = /^[1-9]\d{15,}$/;

/**
 * Turns a caller's script into a program with the same line numbers. A long number in it becomes its digits as text, as
 * in the values that it is given, and is listed in `numbers`.
 */
export function compileScript(body: string): { program: string; numbers: string[] } {
  const refusal = (line: number | undefined, cause: string): PatchbayError =>
    new PatchbayError(
      'invalid_arguments',
      `Syntax error at ${describeLine(body, line)}: ${cause}. Write the body of an async function, with no import or export. Nothing was run.`,
    );
  let parsed: ReturnType<typeof parseTypeScript>;
  try {
    parsed = parseTypeScript(`async function __script() {${body}\n}`);
  } catch (error) {
    throw refusal((error as { loc?: { line: number } }).loc?.line, withoutPosition(error));
  }
  const { source, tree } = parsed;
  const [wrapper, stray] = tree.body;
  if (stray) throw refusal(source.slice(0, wrapper?.end).split('\n').length, 'a } closes nothing');

  const numbers: string[] = [];
  let program = '';
  let copied = 0;
  for (const { start, end } of /\d{16}/.test(source) ? acorn().tokenizer(source, PARSER_OPTIONS) : []) {
    const digits = source.slice(start, end);
    if (!LONG_INTEGER.test(digits) || Number.isSafeInteger(Number(digits)) || /[`}]/.test(source[start - 1] ?? ''))
      continue;
    numbers.push(digits);
    program += `${source.slice(copied, start)}'${digits}'`;
    copied = end;
  }
  return { program: `() => __supervise(${program}${source.slice(copied)})`, numbers };
}
