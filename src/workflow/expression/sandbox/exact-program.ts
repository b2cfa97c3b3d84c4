import type { AnyNode } from 'acorn';
import { ARITHMETIC, calculate } from '../exact-arithmetic.ts';
import { acorn, PARSER_OPTIONS } from '../parse.ts';

/** Runs in the sandbox before a program whose data holds long numbers. `__digits` is reported with the result. */
const SET_UP = `(numbers) => {
const calculate = ${calculate};
const long = new Set(numbers);
const digits = (globalThis.__digits = { made: [], asText: [] });
const isNumber = (value) => typeof value === 'number' || long.has(value);
globalThis.__asText = (value) => (long.has(value) && digits.asText.push(value), value);
const exactly = (operator, left, right) => {
  const result = calculate(operator, left, right);
  if (typeof result === 'string' && !long.has(result)) long.add(result), digits.made.push(result);
  return result;
};
globalThis.__operate = (operator, left, right, plainly) =>
  (long.has(left) || long.has(right)) && isNumber(left) && isNumber(right) ? exactly(operator, left, right) : __asText(plainly(left, right));
globalThis.__date = (...given) => new Date(...given.map((value) => (long.has(value) ? Number(value) : value)));
globalThis.__sign = (operator, value, plainly) => (long.has(value) ? exactly(operator, 0, value) : plainly(value));
for (const name of ['floor', 'ceil', 'round', 'trunc', 'abs']) {
  const plainly = Math[name];
  Math[name] = (value) => (long.has(value) ? exactly(name, value, 0) : plainly(value));
}
for (const [name, operator] of [['max', '>'], ['min', '<']]) {
  const plainly = Math[name];
  Math[name] = (...values) => values.some((value) => long.has(value)) && values.every(isNumber)
    ? values.reduce((best, value) => (calculate(operator, value, best) ? value : best))
    : plainly(...values);
}
// A long number is text, and so lacks these.
for (const name of ['toFixed', 'toLocaleString']) {
  const ofText = ''[name];
  String.prototype[name] = function (...given) {
    if (!long.has('' + this)) return ofText.call(this);
    const places = given[0] ?? 0;
    const fixed = ['en', { useGrouping: false, minimumFractionDigits: places, maximumFractionDigits: places }];
    return __asText(Intl.NumberFormat(...(name === 'toFixed' ? fixed : given)).format('' + this));
  };
}
}`.replace(/\/\/.*|\n/g, ' ');

/**
 * The program for data with these long numbers. As text they would be joined by `+` and ordered by their characters,
 * so each such operator becomes a call. It is slower, and so is used only when it is needed.
 */
export function exactProgram(program: string): (numbers: string[]) => string {
  let rewritten: string | undefined;
  return (numbers) => {
    if (numbers.length === 0) return program;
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
  if (node.type === 'BinaryExpression' && ARITHMETIC.has(node.operator))
    return ` ${operation(node.operator, node.left, node.right)}`;
  if (node.type === 'AssignmentExpression' && ARITHMETIC.has(node.operator.slice(0, -1))) {
    const target = source.slice(node.left.start, node.left.end);
    // The target is now read twice, so it must have no effect of its own.
    if (!/[(=\n]|\+\+|--/.test(target))
      return `${target} = ${operation(node.operator.slice(0, -1), node.left, node.right)}`;
  }
  if (node.type === 'UnaryExpression' && ARITHMETIC.has(node.operator)) {
    const breaks = source.slice(node.start, node.argument.start).replace(/[^\n]/g, '');
    return ` __sign('${node.operator}', ${breaks}${rewrite(node.argument, source)}, (a) => ${node.operator}a)`;
  }
  let text = '';
  let copied = node.start;
  for (const child of childrenOf(node)) {
    if (child.start < copied) continue;
    text += source.slice(copied, child.start) + rewrite(child, source);
    copied = child.end;
  }
  text += source.slice(copied, node.end);
  if (node.type === 'NewExpression' && /^new +Date\(/.test(text)) return text.replace(/new +Date/, '__date');
  const callee = node.type === 'CallExpression' ? source.slice(node.callee.start, node.callee.end) : '';
  return /^(String|[^?]*\.toString)$/.test(callee) ? ` __asText(${text})` : text;
}

/** In order, and the larger first where two begin together, as a shorthand property's key and value do. */
const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter((child): child is AnyNode => typeof child?.type === 'string')
    .sort((a, b) => a.start - b.start || b.end - a.end);
