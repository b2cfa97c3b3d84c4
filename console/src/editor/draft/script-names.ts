import { typescriptLanguage } from '@codemirror/lang-javascript';
import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { isPlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import type { Forms } from '../../../../src/serve/api/editor/form-schema.ts';

// Renames work on the syntax tree, so that text in quotes, other objects' members and shadowed names stay as they are.

type Node = ReturnType<typeof typescriptLanguage.parser.parse>['topNode'];

interface Splice {
  from: number;
  to: number;
  text: string;
}

/** Rewrites one expression or one `code` step. */
export type Rewrite = (code: string) => string;

const IDENTIFIER = /^[\p{L}_$][\p{L}\p{N}_$]*$/u;
const SCOPE = /^(Script|Block|ArrowFunction|Function(Expression|Declaration)|ForStatement|CatchClause|Property)$/;

function nodesOf(code: string): Node[] {
  const nodes: Node[] = [];
  typescriptLanguage.parser.parse(code).iterate({ enter: ({ node }) => void nodes.push(node) });
  return nodes;
}

const textOf = (code: string, { from, to }: Node): string => code.slice(from, to);
const quoted = (name: string): string => `'${name.replace(/['\\]/g, '\\$&')}'`;
const isShorthand = (node: Node): boolean => node.name === 'PropertyDefinition' && node.parent?.to === node.to;

function scopeOf(definition: Node): Node {
  const { parent } = definition;
  let scope = (parent?.name === 'FunctionDeclaration' ? parent.parent : parent) ?? definition;
  while (!SCOPE.test(scope.name) && scope.parent) scope = scope.parent;
  return scope;
}

/** The uses of a name that the code does not declare itself. */
function freeUses(code: string, name: string): Node[] {
  if (!code.includes(name)) return [];
  const named = nodesOf(code).filter((node) => node.to - node.from === name.length && textOf(code, node) === name);
  const shadows = named.filter((node) => node.name === 'VariableDefinition').map(scopeOf);
  return named.filter(
    (node) =>
      (node.name === 'VariableName' || isShorthand(node)) &&
      !shadows.some(({ from, to }) => from <= node.from && node.to <= to),
  );
}

const spliced = (code: string, splices: Splice[]): string =>
  splices
    .sort((a, b) => b.from - a.from)
    .reduce((rest, { from, to, text }) => rest.slice(0, from) + text + rest.slice(to), code);

export const renameVariable =
  (old: string, name: string): Rewrite =>
  (code) =>
    spliced(
      code,
      freeUses(code, old).map((use) => ({
        from: use.from,
        to: use.to,
        text: isShorthand(use) ? `${old}: ${name}` : name,
      })),
    );

/** In `object.key` or `object['key']`. */
function memberOf(code: string, object: Node): { key: string; node: Node; access: Node } | undefined {
  const access = object.parent;
  if (access?.name !== 'MemberExpression' || access.from !== object.from) return undefined;
  const dotted = access.getChild('PropertyName');
  const node = dotted ?? access.getChild('String');
  return node ? { key: dotted ? textOf(code, node) : textOf(code, node).slice(1, -1), node, access } : undefined;
}

/** In `const { key, other: local } = object`. */
function patternSplices(code: string, object: Node, names: ReadonlyMap<string, string>): Splice[] {
  const target = object.prevSibling?.name === 'Equals' ? object.prevSibling.prevSibling : undefined;
  const pattern = target?.name === 'TypeAnnotation' ? target.prevSibling : target;
  return (pattern?.getChildren('PatternProperty') ?? []).flatMap(({ firstChild: key }) => {
    const old = key ? textOf(code, key).replace(/^['"]|['"]$/g, '') : '';
    const name = names.get(old);
    if (!key || name === undefined) return [];
    const written = IDENTIFIER.test(name) ? name : quoted(name);
    return { from: key.from, to: key.to, text: key.name === 'VariableDefinition' ? `${written}: ${old}` : written };
  });
}

/** Renames members of an object in scope, such as `steps` or `request.params.arguments`. */
export const renameMembers =
  (object: string, names: ReadonlyMap<string, string>): Rewrite =>
  (code) => {
    const [root = '', ...members] = object.split('.');
    const splices = freeUses(code, root).flatMap((use): Splice[] => {
      let holder = use;
      for (const key of members) {
        const inner = memberOf(code, holder);
        if (inner?.key !== key) return [];
        holder = inner.access;
      }
      const member = memberOf(code, holder);
      if (!member) return patternSplices(code, holder, names);
      const name = names.get(member.key);
      if (name === undefined) return [];
      const dot = code.slice(holder.to, member.node.from).includes('?.') ? '?.' : '';
      const text = IDENTIFIER.test(name) ? `${dot || '.'}${name}` : `${dot}[${quoted(name)}]`;
      // A chain may go on in the next line.
      const from = holder.to + code.slice(holder.to).search(/\S/);
      return [{ from, to: member.access.to, text }];
    });
    return spliced(code, splices);
  };

/** An expression ends at the first `}}` before which it is whole. */
function endOfExpression(text: string, start: number): number {
  for (let end = text.indexOf('}}', start); end >= 0; end = text.indexOf('}}', end + 1))
    if (!nodesOf(`(${text.slice(start, end)}\n)`).some(({ type }) => type.isError)) return end;
  return text.indexOf('}}', start);
}

function inTemplate(text: string, rewrite: Rewrite): string {
  const start = text.indexOf('${{') + 3;
  const end = start < 3 ? -1 : endOfExpression(text, start);
  if (end < 0) return text;
  // Without the brackets, an object would be read as a block.
  const expression = rewrite(`(${text.slice(start, end)}\n)`).slice(1, -2);
  return text.slice(0, start) + expression + inTemplate(text.slice(end), rewrite);
}

/** Applies `rewrite` to each expression and each `code` step in `value`, which stands at `path`. */
export function rewriteScripts(value: unknown, path: Path, rewrite: Rewrite, forms: Forms): Edit[] {
  if (Array.isArray(value))
    return value.flatMap((item, index) => rewriteScripts(item, [...path, index], rewrite, forms));
  if (isPlainObject(value))
    return Object.keys(value).flatMap((key) => rewriteScripts(value[key], [...path, key], rewrite, forms));
  if (typeof value !== 'string') return [];
  const kind = typeof path.at(-2) === 'number' ? forms.steps.find(({ name }) => name === path.at(-1)) : undefined;
  const isCode = kind?.settings.field === 'code' && !value.startsWith('${{');
  const text = isCode ? rewrite(value) : inTemplate(value, rewrite);
  return text === value ? [] : [{ op: 'set', path, value: text }];
}

/** Every variable that the scripts in `value` read or declare. */
export function variablesUsed(value: unknown, forms: Forms): string[] {
  const names: string[] = [];
  rewriteScripts(
    value,
    [],
    (code) => {
      for (const node of nodesOf(code))
        if (/^Variable(Name|Definition)$/.test(node.name)) names.push(textOf(code, node));
      return code;
    },
    forms,
  );
  return names;
}
