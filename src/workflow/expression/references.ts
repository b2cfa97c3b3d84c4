import type { AnyNode, Identifier, MemberExpression } from 'acorn';
import { suggestName } from '../../base/nearest-name.ts';
import { type FreeName, freeNames } from './free-names.ts';
import { BUILT_INS } from './sandbox/built-ins.ts';
import type { TemplateSite } from './types.ts';

/** One use of a name in scope, such as `steps.orders.rows`. */
export interface Reference {
  root: Identifier;
  /** The members that are spelt out, up to the first computed one or method. */
  members: string[];
  /** A `??` supplies a value in its place. */
  optional: boolean;
  /** The whole path, when it is an operand of `+` or stands in a template literal. */
  joined: AnyNode | undefined;
}

/** Finds what the code reads from its scope, tells the site, and reports unknown names. */
export function checkReferences(
  code: AnyNode,
  site: TemplateSite,
  describe: (position: number) => string,
): Reference[] {
  const references: Reference[] = [];
  const unknown = new Set<string>();
  for (const use of freeNames(code)) {
    const { name, start } = use.node;
    if (site.names.has(name)) {
      const reference = follow(use);
      const [member] = reference.members;
      references.push(reference);
      if (member !== undefined) site.onReference(name, member, site.path, reference.optional);
      else if (name === 'env') {
        site.report(site.path, `${describe(start)} does not name its variable.`, 'Write it like env.API_KEY.');
      }
    } else if (!BUILT_INS.has(name) && !unknown.has(name)) {
      unknown.add(name);
      site.report(site.path, `Unknown name "${name}" in ${describe(start)}.`, remedyFor(name, site.names));
    }
  }
  return references;
}

function remedyFor(name: string, names: ReadonlySet<string>): string {
  if (name === 'env') {
    return '"env" exists only in "connections", "service" and patchbay.yaml, so that a secret cannot flow into a step. Put the value in a connection.';
  }
  if (/^(fetch|require|process|Buffer|setTimeout|setInterval)$/.test(name)) {
    return 'The sandbox has no network, files, timers or Node.js modules. Use an "http", "sql" or "wait" step.';
  }
  const builtIn = suggestName(name, BUILT_INS, 1);
  const own = suggestName(name, names);
  return !own.startsWith('Did you mean') && builtIn.startsWith('Did you mean') ? builtIn : own;
}

export function fixedKey({ computed, property }: MemberExpression): string | undefined {
  if (!computed) return property.type === 'Identifier' ? property.name : undefined;
  return property.type === 'Literal' ? String(property.value) : undefined;
}

function follow({ node: root, ancestors }: FreeName): Reference {
  const members: string[] = [];
  let spelt = true;
  let path: AnyNode = root;
  let depth = 0;
  for (const parent of ancestors) {
    if (parent.type === 'MemberExpression' && parent.object === path) {
      const key = isCalled(parent, ancestors[depth + 1]) ? undefined : fixedKey(parent);
      if (key === undefined) spelt = false;
      else if (spelt) members.push(key);
    } else if (!isWrapper(parent) && !isCalled(path, parent)) break;
    path = parent;
    depth++;
  }
  const [parent, grandparent] = ancestors.slice(depth);
  const joins =
    parent?.type === 'BinaryExpression'
      ? parent.operator === '+'
      : parent?.type === 'TemplateLiteral' && grandparent?.type !== 'TaggedTemplateExpression';
  return { root, members, optional: hasFallback(path, ancestors.slice(depth)), joined: joins ? path : undefined };
}

const isWrapper = (node: AnyNode): boolean =>
  node.type === 'ChainExpression' || node.type === 'ParenthesizedExpression';
const isCalled = (node: AnyNode, parent?: AnyNode): boolean =>
  parent?.type === 'CallExpression' && parent.callee === node;

/** In `a ?? b ?? c` both `a` and `b` have one. */
function hasFallback(node: AnyNode, [parent, ...outer]: AnyNode[]): boolean {
  if (parent?.type === 'LogicalExpression' && parent.operator === '??') {
    return parent.left === node || hasFallback(parent, outer);
  }
  return parent?.type === 'ParenthesizedExpression' && hasFallback(parent, outer);
}
