import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';
import { JsonText } from '../../base/json-text.ts';
import type { Limits } from '../../base/limits.ts';
import { compileExpression } from './expression.ts';
import { OPENING, type ParsedExpression, parseTemplate, quote } from './parse.ts';
import { openSandbox } from './sandbox/sandboxes.ts';
import type { Evaluate, TemplateSite, TextPart } from './types.ts';

type Parts = (string | ParsedExpression)[];

/** Any YAML value. One whole expression keeps its type; an absent one gives `undefined` and is left out of objects. */
export function compileValue(raw: unknown, site: TemplateSite): Evaluate {
  if (!hasExpression(raw)) return () => raw;
  if (Array.isArray(raw)) {
    const items = raw.map((item, index) => compileValue(item, inside(site, index)));
    return (scope) => items.map((item) => item(scope) ?? null);
  }
  if (isPlainObject(raw)) return compileObject(raw, site);
  const parts = parseTemplate(raw as string, site) ?? [];
  const whole = wholeExpression(parts);
  return whole ? compileExpression(whole, site) : join(toTextParts(parts, site));
}

/** Always text. An absent value is an error that names the expression. */
export function compileText(raw: string, site: TemplateSite): Evaluate<string> {
  return join(toTextParts(parseTemplate(raw, site) ?? [], site));
}

/** An address in pieces, so that the values can be encoded but not the author's text. `null` is no value in one. */
export function compileParts(raw: string, site: TemplateSite): TextPart[] {
  return toTextParts(parseTemplate(raw, site) ?? [], site, (value) => value ?? undefined);
}

/** An `if` or `when`: exactly one expression. */
export function compileCondition(raw: unknown, site: TemplateSite): Evaluate<boolean> {
  const parts = typeof raw === 'string' ? parseTemplate(raw.trim(), site) : [];
  const whole = parts && wholeExpression(parts);
  if (whole) {
    const evaluate = compileExpression(whole, site, true);
    return (scope) => !!evaluate(scope);
  }
  if (parts) {
    const bare = raw !== null && raw !== undefined && raw !== '' && typeof raw !== 'object' && !hasExpression(raw);
    const remedy = bare
      ? `Write it as ${quote(String(raw))}.`
      : 'Put the whole condition inside one ${{ }}, such as ${{ args.count > 0 && args.rush }}.';
    site.report(site.path, 'A condition must be exactly one expression.', remedy);
  }
  return () => false;
}

export function hasExpression(raw: unknown): boolean {
  if (typeof raw === 'string') return raw.includes(OPENING);
  if (Array.isArray(raw)) return raw.some(hasExpression);
  return isPlainObject(raw) && Object.keys(raw).some((key) => key.includes(OPENING) || hasExpression(raw[key]));
}

/** Writes text so that a template gives it back unchanged. */
export function escapeTemplate(text: string): string {
  // Followed by nothing but line ends, the escape would count as a whole expression and lose them.
  if (/^\$\{\{[\r\n]+$/.test(text)) return `\${{ ${JSON.stringify(text)} }}`;
  return text.replaceAll(OPENING, () => "${{ '${{' }}");
}

/** Must have finished before evaluating a template whose site was told `onSandboxNeeded`. */
export function loadSandbox(limits: Limits): Promise<void> {
  return openSandbox(limits.sandboxMemory);
}

const inside = (site: TemplateSite, key: string | number): TemplateSite => ({ ...site, path: [...site.path, key] });

/** A block scalar ends in a line break that its author does not mean as text. */
function wholeExpression([first, after = '', ...more]: Parts): ParsedExpression | undefined {
  const alone = more.length === 0 && typeof after === 'string' && /^[\r\n]*$/.test(after);
  return alone && typeof first === 'object' ? first : undefined;
}

function compileObject(raw: PlainObject, site: TemplateSite): Evaluate {
  const entries = Object.entries(raw).map(([key, value]) => {
    const place = inside(site, key);
    return { nameOf: compileText(key, place), evaluate: compileValue(value, place) };
  });
  return (scope) => {
    let object: PlainObject = {};
    for (const { nameOf, evaluate } of entries) {
      const value = evaluate(scope);
      if (value === undefined) continue;
      const name = nameOf(scope);
      // Assigning this one name would set the prototype.
      if (name === '__proto__') object = { ...object, [name]: value };
      else object[name] = value;
    }
    return object;
  };
}

function toTextParts(parts: Parts, site: TemplateSite, read = (value: unknown) => value): TextPart[] {
  return parts.map((part) => {
    if (typeof part === 'string') return part;
    const evaluate = compileExpression(part, site);
    return { source: part.source, evaluate: (scope) => asText(read(evaluate(scope)), part.source) };
  });
}

function asText(value: unknown, source: string): string {
  if (typeof value === 'string') return value;
  if (value instanceof JsonText) return value.text;
  if (value !== undefined) return writeJson(value);
  const remedy = `Supply it, or give a default, such as ${quote(`${source} ?? ''`)}.`;
  throw new PatchbayError('expression_error', `${quote(source)} has no value, so it cannot go into text. ${remedy}`);
}

function join(parts: TextPart[]): Evaluate<string> {
  const [first = ''] = parts;
  if (parts.length <= 1) return typeof first === 'string' ? () => first : first.evaluate;
  return (scope) => {
    let text = '';
    for (const part of parts) text += typeof part === 'string' ? part : part.evaluate(scope);
    return text;
  };
}
