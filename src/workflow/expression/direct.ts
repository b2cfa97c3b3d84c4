import type {
  AnyNode,
  ArrayExpression,
  CallExpression,
  LogicalExpression,
  MemberExpression,
  ObjectExpression,
} from 'acorn';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { ExactNumber } from '../../base/exact-json.ts';
import { JsonText, unparsed } from '../../base/json-text.ts';
import { absentError, STRICT_NAMES } from './absent.ts';
import { ARITHMETIC, calculate, longLiteral } from './exact-arithmetic.ts';
import type { ParsedExpression } from './parse.ts';
import { quote } from './parse.ts';
import { fixedKey, type Reference } from './references.ts';
import { failureError } from './sandbox/job.ts';
import type { Evaluate, TemplateSite } from './types.ts';

// Operands are data, which holds no functions, so JavaScript's own operators run nobody's code whatever their types.
const BINARY: Record<string, (left: number, right: number) => unknown> = {
  '===': (left, right) => left === right,
  '!==': (left, right) => left !== right,
  // biome-ignore lint/suspicious/noDoubleEquals: this is the operator that the author wrote
  '==': (left, right) => left == right,
  // biome-ignore lint/suspicious/noDoubleEquals: this is the operator that the author wrote
  '!=': (left, right) => left != right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '%': (left, right) => left % right,
};

const UNARY: Record<string, (value: number) => unknown> = {
  '!': (value) => !value,
  '-': (value) => -value,
  '+': (value) => +value,
  typeof: (value) => typeof value,
};

const asText = (value: unknown): unknown => (value instanceof ExactNumber ? value.digits : value);
const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof ExactNumber;

function exactly(operator: string, left: unknown, right: unknown): unknown {
  const result = calculate(operator, asText(left) as string | number, asText(right) as string | number);
  return typeof result === 'string' ? new ExactNumber(result) : result;
}

/** What the rest of a chain sees once a `?.` has met no value. */
const SKIPPED = Symbol('skipped');
const NEEDS_SANDBOX = Symbol('needs sandbox');

/** Turns an expression with no call but `slice` into closures. `undefined` means that it needs the sandbox. */
export function compileDirect(
  { source, node }: ParsedExpression,
  references: Reference[],
  { keepsText = false, limits }: TemplateSite,
  asCondition: boolean,
): Evaluate | undefined {
  const compiler = new DirectCompiler(source, references, keepsText);
  let evaluate: Evaluate;
  try {
    evaluate = asCondition ? compiler.value(node) : compiler.result(node);
  } catch (thrown) {
    if (thrown === NEEDS_SANDBOX) return undefined;
    throw thrown;
  }
  return (scope) => {
    try {
      return evaluate(scope);
    } catch (error) {
      if (error instanceof PatchbayError) throw error;
      throw failureError({ kind: 'thrown', message: messageOf(error) }, 'expression', quote(source), limits);
    }
  };
}

function unsupported(): never {
  throw NEEDS_SANDBOX;
}

class DirectCompiler {
  readonly #source: string;
  readonly #references: Reference[];
  readonly #keepsText: boolean;

  constructor(source: string, references: Reference[], keepsText: boolean) {
    this.#keepsText = keepsText;
    this.#source = source;
    this.#references = references;
  }

  /** A value that leaves the expression, so it must be what JSON would carry out of the sandbox. */
  result(node: AnyNode): Evaluate {
    if (node.type === 'ArrayExpression') return this.#array(node);
    if (node.type === 'ObjectExpression') return this.#object(node);
    const evaluate = this.value(node, true);
    return (scope) => {
      const value = evaluate(scope);
      if (typeof value !== 'number') return value;
      if (Number.isFinite(value)) return value + 0;
      throw new TypeError(`The result holds ${value}, which is not a usable number`);
    };
  }

  value(node: AnyNode, isResult = false): Evaluate {
    const branch = (inner: AnyNode): Evaluate => (isResult ? this.result(inner) : this.value(inner));
    switch (node.type) {
      case 'Literal': {
        const value = longLiteral(node) ?? node.value;
        return node.regex || node.bigint ? unsupported() : () => value;
      }
      case 'Identifier':
        if (node.name === 'undefined') return () => undefined;
        // The run goes on adding to `steps`, and an output must not come to hold itself.
        return node.name === 'steps' && isResult ? (scope) => ({ ...(scope.steps as object) }) : this.#name(node);
      case 'MemberExpression':
        return this.#member(node, isResult && this.#keepsText);
      case 'ChainExpression': {
        const chain = this.value(node.expression, isResult);
        return (scope) => {
          const value = chain(scope);
          return value === SKIPPED ? undefined : value;
        };
      }
      case 'ParenthesizedExpression':
        return branch(node.expression);
      case 'UnaryExpression': {
        const [apply, operand] = [UNARY[node.operator] ?? unsupported(), this.value(node.argument)];
        const isSign = ARITHMETIC.has(node.operator);
        return (scope) => {
          const value = operand(scope);
          return isSign && value instanceof ExactNumber
            ? exactly(node.operator, 0, value)
            : apply(asText(value) as number);
        };
      }
      case 'BinaryExpression': {
        const apply = BINARY[node.operator] ?? unsupported();
        const [left, right] = [this.#operand(node.left), this.#operand(node.right)];
        const isArithmetic = ARITHMETIC.has(node.operator);
        return (scope) => {
          const [a, b] = [left(scope), right(scope)];
          if (!(a instanceof ExactNumber || b instanceof ExactNumber)) return apply(a as number, b as number);
          if (!isArithmetic || !isNumber(a) || !isNumber(b)) return apply(asText(a) as number, asText(b) as number);
          return exactly(node.operator, a, b);
        };
      }
      case 'CallExpression':
        return this.#slice(node);
      case 'LogicalExpression':
        return logical(node.operator, this.value(node.left), branch(node.right));
      case 'ConditionalExpression': {
        const [test, yes, no] = [this.value(node.test), branch(node.consequent), branch(node.alternate)];
        return (scope) => (test(scope) ? yes(scope) : no(scope));
      }
      case 'TemplateLiteral': {
        const [first, ...after] = node.quasis.map(({ value }) => value.cooked ?? '');
        const values = node.expressions.map((inner) => this.#operand(inner));
        return (scope) => values.reduce((text, value, index) => `${text}${value(scope)}${after[index]}`, first);
      }
      default:
        return unsupported();
    }
  }

  #name(node: AnyNode): Evaluate {
    const { name } = (this.#references.find(({ root }) => root === node) ?? unsupported()).root;
    return (scope) => scope[name];
  }

  #operand(node: AnyNode): Evaluate {
    const evaluate = this.value(node);
    if (!this.#references.some(({ joined }) => joined === node)) return evaluate;
    return (scope) => {
      const value = evaluate(scope);
      if (value === undefined) throw absentError(this.#textOf(node), quote(this.#source));
      return value;
    };
  }

  #member(node: MemberExpression, keepsText: boolean): Evaluate {
    const object = this.value(node.object);
    const fixed = fixedKey(node);
    const computed = fixed === undefined ? this.value(node.property) : undefined;
    const { root, optional } = this.#referenceOf(node);
    const strict = !optional && STRICT_NAMES.includes(root.name);
    return (scope) => {
      const holder = asText(object(scope));
      if (holder === SKIPPED) return SKIPPED;
      if (holder === undefined || holder === null) {
        if (node.optional) return SKIPPED;
        const cause = `${this.#textOf(node.object)} ${holder === null ? 'is null' : 'has no value'}`;
        const remedy = 'If that is expected, write ?. after it; otherwise check the spelling.';
        throw new PatchbayError('expression_error', `${cause} in ${quote(this.#source)}. ${remedy}`);
      }
      const key = fixed ?? String(computed?.(scope));
      const kept = keepsText && (unparsed(holder) as Record<string, unknown>)[key];
      if (kept instanceof JsonText) return kept;
      const value = Object.hasOwn(holder, key) ? (holder as Record<string, unknown>)[key] : undefined;
      if (strict && value === undefined && typeof holder === 'object') {
        throw absentError(`${this.#textOf(node.object)}.${key}`, quote(this.#source));
      }
      return value;
    };
  }

  /** A page of rows keeps its very values, where the sandbox would have to tell long numbers from text by their keys. */
  #slice({ callee, optional, arguments: given }: CallExpression): Evaluate {
    if (callee.type !== 'MemberExpression' || fixedKey(callee) !== 'slice' || optional || callee.optional)
      unsupported();
    if (STRICT_NAMES.includes(this.#referenceOf(callee).root.name)) unsupported();
    const [object, bounds] = [this.value(callee.object), given.map((bound) => this.value(bound))];
    return (scope) => {
      const whole = asText(object(scope));
      if (whole === SKIPPED) return SKIPPED;
      if (Array.isArray(whole) || typeof whole === 'string')
        return whole.slice(...bounds.map((bound) => asText(bound(scope)) as number));
      throw new TypeError(
        `${this.#textOf(callee.object)} ${whole === undefined ? 'has no value' : 'is neither a list nor text'}`,
      );
    };
  }

  #referenceOf(node: AnyNode): Reference {
    if (node.type === 'MemberExpression') return this.#referenceOf(node.object);
    return this.#references.find(({ root }) => root === node) ?? unsupported();
  }

  #array(node: ArrayExpression): Evaluate {
    const items = node.elements.map((item) => this.result(item ?? unsupported()));
    return (scope) => items.map((item) => item(scope) ?? null);
  }

  #object(node: ObjectExpression): Evaluate {
    const entries = new Map<string, Evaluate>();
    for (const property of node.properties) {
      if (property.type !== 'Property' || property.computed) unsupported();
      const { key } = property;
      const name = key.type === 'Identifier' ? key.name : key.type === 'Literal' ? String(key.value) : unsupported();
      if (name === '__proto__' || entries.has(name)) unsupported();
      entries.set(name, this.result(property.value));
    }
    return (scope) => {
      const object: Record<string, unknown> = {};
      for (const [name, evaluate] of entries) {
        const value = evaluate(scope);
        if (value !== undefined) object[name] = value;
      }
      return object;
    };
  }

  #textOf(node: AnyNode): string {
    return this.#source.slice(node.start, node.end);
  }
}

function logical(operator: LogicalExpression['operator'], left: Evaluate, right: Evaluate): Evaluate {
  if (operator === '??') return (scope) => left(scope) ?? right(scope);
  return operator === '&&' ? (scope) => left(scope) && right(scope) : (scope) => left(scope) || right(scope);
}
