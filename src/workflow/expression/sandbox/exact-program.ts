import type { AnyNode } from 'acorn';
import { mayHoldLongNumbers } from '../../../base/exact-json.ts';
import { ARITHMETIC, longLiteral } from '../exact-arithmetic.ts';
import type { SandboxData } from '../long-numbers.ts';
import { acorn, PARSER_OPTIONS } from '../parse.ts';
import { SET_UP } from './exact-set-up.ts';

/**
 * The program for data that may hold long numbers. As text they would be joined by `+` and ordered by their characters,
 * so each such operator becomes a call. It is slower, and so is used only when it is needed.
 */
export function exactProgram(program: string): (data: SandboxData) => string {
  const parsesJson = /\bJSON\b(?!\.stringify)/.test(program);
  // Decoded text shows its digits only once the program runs.
  const makesLongNumbers = /(?<![\d.])[1-9][\d_]{15}/.test(program) || (parsesJson && /fromBase64|atob/.test(program));
  let rewritten: string | undefined;
  return ({ numbers, json }) => {
    if (numbers.length === 0 && !makesLongNumbers && !(parsesJson && mayHoldLongNumbers(json))) return program;
    rewritten ??= rewrite(acorn().parseExpressionAt(program, 0, PARSER_OPTIONS), program);
    return `((${SET_UP})(${JSON.stringify(numbers)}), ${rewritten})`;
  };
}

/** Line breaks stay where they were, so errors name the same lines. */
function rewrite(node: AnyNode, source: string): string {
  const operation = (operator: string, left: AnyNode, right: AnyNode): string => {
    const breaks = source.slice(left.end, right.start).replace(/[^\n]/g, '');
    const operands = `${rewrite(left, source)}, ${breaks}${rewrite(right, source)}`;
    return `__operate('${operator}', ${operands}, (a, b) => a ${operator} b)`;
  };
  const literal = node.type === 'Literal' && longLiteral(node);
  if (literal) return ` __made('${literal}')`;
  if (node.type === 'BinaryExpression' && ARITHMETIC.has(node.operator))
    return ` ${operation(node.operator, node.left, node.right)}`;
  if (node.type === 'AssignmentExpression' && ARITHMETIC.has(node.operator.slice(0, -1))) {
    const target = source.slice(node.left.start, node.left.end);
    if (canBeReadTwice(target)) return `${target} = ${operation(node.operator.slice(0, -1), node.left, node.right)}`;
  }
  if (node.type === 'UpdateExpression') {
    const target = source.slice(node.argument.start, node.argument.end);
    const update = `${target} = __operate('${node.operator[0]}', ${target}, 1, (a) => ${node.operator}a)`;
    if (canBeReadTwice(target)) return ` __first(${node.prefix ? '' : `${target}, `}${update})`;
  }
  if (node.type === 'UnaryExpression' && ARITHMETIC.has(node.operator)) {
    const breaks = source.slice(node.start, node.argument.start).replace(/[^\n]/g, '');
    return ` __sign('${node.operator}', ${breaks}${rewrite(node.argument, source)}, (a) => ${node.operator}a)`;
  }
  let text = '';
  let copied = node.start;
  for (const child of childrenOf(node)) {
    if (child.start < copied) continue;
    const key =
      'computed' in node &&
      'key' in node &&
      node.key === child &&
      !node.computed &&
      child.type === 'Literal' &&
      longLiteral(child);
    text += source.slice(copied, child.start) + (key ? `'${key}'` : rewrite(child, source));
    copied = child.end;
  }
  text += source.slice(copied, node.end);
  if (node.type === 'NewExpression' && /^new +Date\(/.test(text)) return text.replace(/new +Date/, '__date');
  const callee = node.type === 'CallExpression' ? source.slice(node.callee.start, node.callee.end) : '';
  return /^(String|[^?]*\.toString)$/.test(callee) ? ` __asText(${text})` : text;
}

const canBeReadTwice = (target: string): boolean => !/[(=\n]|\+\+|--/.test(target);

/** In order, and the larger first where two begin together, as a shorthand property's key and value do. */
const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter((child): child is AnyNode => typeof child?.type === 'string')
    .sort((a, b) => a.start - b.start || b.end - a.end);
