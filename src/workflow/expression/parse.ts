import { createRequire } from 'node:module';
import type * as Acorn from 'acorn';
import { messageOf } from '../../base/errors.ts';
import type { TemplateSite } from './types.ts';

export const OPENING = '${{';

/** One `${{ }}`. Positions in `node` count from the start of `source`. */
export interface ParsedExpression {
  source: string;
  node: Acorn.Expression;
}

const PLAIN_PATH = /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*(?=\s*\}\})/;
const CLOSING = /^(?:\s|\/\*(?:[^*]|\*(?!\/))*\*\/|\/\/.*\n)*\}\}/;
const LITERAL_OPENING = "For the text ${{ itself, write ${{ '${{' }}.";

export const PARSER_OPTIONS = { ecmaVersion: 2024, preserveParens: true } as const;

/** Loading a file is synchronous, and one with only plain paths never needs the parser. */
export const requireOnUse = createRequire(import.meta.url);
export const acorn = (): typeof Acorn => requireOnUse('acorn');

/** Splits text into the author's own pieces and expressions. `undefined` means that a fault was reported. */
export function parseTemplate(text: string, site: TemplateSite): (string | ParsedExpression)[] | undefined {
  const parts: (string | ParsedExpression)[] = [];
  let rest = text;
  for (let start = rest.indexOf(OPENING); start >= 0; start = rest.indexOf(OPENING)) {
    if (start > 0) parts.push(rest.slice(0, start));
    rest = rest.slice(start + OPENING.length).trimStart();
    try {
      const node = plainPath(rest, site.names) ?? acorn().parseExpressionAt(rest, 0, PARSER_OPTIONS);
      const closing = CLOSING.exec(rest.slice(node.end));
      if (!closing) throw new SyntaxError(`Expected }} after "${abbreviate(rest.slice(0, node.end))}"`);
      parts.push({ source: rest.slice(0, node.end), node });
      rest = rest.slice(node.end + closing[0].length);
    } catch (error) {
      reportSyntax(rest, error, site);
      return undefined;
    }
  }
  return rest ? [...parts, rest] : parts;
}

function plainPath(text: string, names: ReadonlySet<string>): Acorn.Expression | undefined {
  const [root, ...members] = PLAIN_PATH.exec(text)?.[0].split('.') ?? [];
  if (root === undefined || !names.has(root)) return undefined;
  const identifier = (name: string, start: number): Acorn.Identifier => {
    return { type: 'Identifier', name, start, end: start + name.length };
  };
  return members.reduce<Acorn.Expression>(
    (object, name) => {
      const property = identifier(name, object.end + 1);
      return {
        type: 'MemberExpression',
        object,
        property,
        computed: false,
        optional: false,
        start: 0,
        end: property.end,
      };
    },
    identifier(root, 0),
  );
}

function reportSyntax(rest: string, error: unknown, { report, path }: TemplateSite): void {
  const end = rest.indexOf('}}');
  if (end < 0) {
    const remedy =
      'If it holds " #", YAML read the rest as a comment: put the whole value in quotes. Otherwise add }}.';
    report(path, `The expression "\${{ ${abbreviate(rest)}" has no closing }}.`, `${remedy} ${LITERAL_OPENING}`);
  } else if (end === 0) {
    report(path, 'The expression is empty.', `Write one such as \${{ args.name }}. ${LITERAL_OPENING}`);
  } else {
    const message = `${quote(rest.slice(0, end))} is not valid JavaScript: ${withoutPosition(error)}.`;
    report(path, message, 'Write one expression; statements belong in a "code" step.');
  }
}

export const withoutPosition = (error: unknown): string => messageOf(error).replace(/ \(\d+:\d+\)$/, '');

function abbreviate(source: string): string {
  const line = source.trim().replace(/\s*\n\s*/g, ' ');
  return line.length > 120 ? `${line.slice(0, 120)}…` : line;
}

/** An expression as messages name it. */
export const quote = (source: string): string => `\${{ ${abbreviate(source)} }}`;
