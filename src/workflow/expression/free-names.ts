import type { AnyNode, Identifier } from 'acorn';

export interface FreeName {
  node: Identifier;
  /** The nodes around it, innermost first. */
  ancestors: AnyNode[];
}

const FUNCTIONS = new Set(['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression']);

/** Every use of a name that the code does not declare itself. */
export function freeNames(root: AnyNode): FreeName[] {
  const found: FreeName[] = [];
  const around: AnyNode[] = [];
  const visit = (node: AnyNode, outer: readonly string[]): void => {
    if (node.type === 'Identifier') {
      if (!outer.includes(node.name)) found.push({ node, ancestors: around.toReversed() });
      return;
    }
    const own = declaredBy(node);
    const declared = own.length > 0 ? [...outer, ...own] : outer;
    around.push(node);
    for (const child of childrenOf(node)) visit(child, declared);
    around.pop();
  };
  visit(root, []);
  return found;
}

/** Leaves out the identifiers that are not variables: property names and labels. */
function childrenOf(node: AnyNode): AnyNode[] {
  if (node.type === 'MetaProperty' || node.type === 'Literal') return [];
  const computed = 'computed' in node && node.computed;
  const children: AnyNode[] = [];
  for (const [key, value] of Object.entries(node)) {
    if (typeof value !== 'object' || key === 'label' || (!computed && (key === 'key' || key === 'property'))) continue;
    for (const child of Array.isArray(value) ? value : [value]) if (child?.type) children.push(child);
  }
  return children;
}

function declaredBy(node: AnyNode): string[] {
  switch (node.type) {
    case 'FunctionDeclaration':
    case 'FunctionExpression':
      return ['arguments', ...[node.id, ...node.params].flatMap(boundBy), ...hoisted(node.body)];
    case 'ArrowFunctionExpression':
      return [...node.params.flatMap(boundBy), ...hoisted(node.body)];
    case 'ClassExpression':
      return boundBy(node.id);
    case 'CatchClause':
      return boundBy(node.param);
    case 'SwitchStatement':
      return node.cases.flatMap(({ consequent }) => consequent.flatMap(declaredIn));
    case 'BlockStatement':
    case 'StaticBlock':
    case 'ForStatement':
    case 'ForInStatement':
    case 'ForOfStatement':
      return childrenOf(node).flatMap(declaredIn);
    default:
      return [];
  }
}

function declaredIn(statement: AnyNode): string[] {
  if (statement.type === 'VariableDeclaration') return statement.declarations.flatMap(({ id }) => boundBy(id));
  return statement.type === 'FunctionDeclaration' || statement.type === 'ClassDeclaration' ? boundBy(statement.id) : [];
}

function hoisted(node: AnyNode): string[] {
  if (node.type === 'VariableDeclaration') return node.kind === 'var' ? declaredIn(node) : [];
  return FUNCTIONS.has(node.type) ? [] : childrenOf(node).flatMap(hoisted);
}

function boundBy(pattern: AnyNode | null | undefined): string[] {
  if (!pattern) return [];
  if (pattern.type === 'Identifier') return [pattern.name];
  if (pattern.type === 'AssignmentPattern') return boundBy(pattern.left);
  return pattern.type === 'Property' ? boundBy(pattern.value) : childrenOf(pattern).flatMap(boundBy);
}
