import { z } from 'zod';
import { isPlainObject, type PlainObject, writeJson } from '../../../base/exact-json.ts';
import { encodeKeepingReserved, encodeValue } from './percent-encoding.ts';

export const styleName = z.enum([
  'form',
  'simple',
  'label',
  'matrix',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
  'json',
  'file',
]);

/** OpenAPI's own words, with `json` for a value sent as JSON text and `file` for an upload. */
export const styleSchema = z.union([
  styleName,
  z.strictObject({
    style: styleName.optional().describe('How a list or an object is written.'),
    explode: z.boolean().optional().describe('Whether each item or property gets a pair of its own.'),
    allowReserved: z.boolean().optional().describe('Leaves characters such as / and : in a query value as they are.'),
    contentType: z
      .string()
      .optional()
      .describe('The media type of a multipart part. In a form, JSON applies to objects.'),
  }),
]);

export type Style = Exclude<z.output<typeof styleSchema>, string>;
export type Styles = Record<string, z.output<typeof styleSchema>>;
type Encode = (text: string) => string;

const NO_STYLE: Style = {};
const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

export function styleOf(styles: Styles | undefined, name: string): Style {
  const style = styles && Object.hasOwn(styles, name) ? styles[name] : undefined;
  return typeof style === 'string' ? { style } : (style ?? NO_STYLE);
}

export const hasParts = (value: unknown): value is object => Array.isArray(value) || isPlainObject(value);

export const asText = (value: unknown): string => (hasParts(value) ? writeJson(value) : String(value));

/** `name=value` for a query, a form or cookies. An absent or null value is left out. */
export function formPairs(values: PlainObject, styles?: Styles, encode: Encode = encodeValue): string[] {
  const pairs: string[] = [];
  for (const name of Object.keys(values)) {
    const style = styleOf(styles, name);
    const encodeItem = style.allowReserved ? encodeKeepingReserved : encode;
    for (const [key, text] of styledFields(name, values[name], style, encodeItem)) {
      pairs.push(`${encodeValue(key)}=${text}`);
    }
  }
  return pairs;
}

/** The fields that one value becomes. Their values are encoded, and their names are not. */
export function styledFields(name: string, value: unknown, style: Style, encode: Encode): [string, string][] {
  if (value === undefined || value === null) return [];
  if (style.style === 'json') return [[name, encode(writeJson(value))]];
  if (!hasParts(value)) return [[name, encode(String(value))]];
  if (style.contentType?.includes('json') && !Array.isArray(value)) return [[name, encode(writeJson(value))]];
  const delimiter = DELIMITERS[style.style ?? ''];
  if (style.style === 'deepObject') return bracketed(name, value, encode);
  if (!(style.explode ?? !delimiter)) {
    const items = itemsOf(value, false, encode);
    return items.length > 0 ? [[name, items.join(delimiter ? encode(delimiter) : ',')]] : [];
  }
  if (Array.isArray(value)) return present(value).map((item) => [name, encode(asText(item))]);
  // Only on request do an object's keys become parameters: they could otherwise pose as any other.
  if (!style.style) return bracketed(name, value, encode);
  return Object.entries(value).flatMap(([key, inner]) => styledFields(key, inner, NO_STYLE, encode));
}

/** One value for a path or a header. */
export function styledText(name: string, value: unknown, { style, explode = false }: Style, encode: Encode): string {
  if (style === 'json') return encode(writeJson(value));
  const items = itemsOf(value, explode, encode);
  if (style === 'label') return `.${items.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return items.join(style && DELIMITERS[style] ? encode(DELIMITERS[style]) : ',');
  if (explode && isPlainObject(value)) return `;${items.join(';')}`;
  const assign = (text: string): string => `;${encode(name)}${text ? `=${text}` : ''}`;
  return explode ? items.map(assign).join('') : assign(items.join(','));
}

const present = (items: unknown[]): unknown[] => items.filter((item) => item !== undefined && item !== null);

function itemsOf(value: unknown, explode: boolean, encode: Encode): string[] {
  if (!isPlainObject(value)) return present([value].flat()).map((item) => encode(asText(item)));
  return Object.entries(value)
    .filter(([, inner]) => inner !== undefined && inner !== null)
    .map(([key, inner]) => [encode(key), encode(asText(inner))])
    .flatMap((pair) => (explode ? pair.join('=') : pair));
}

function bracketed(name: string, value: unknown, encode: Encode): [string, string][] {
  if (value === undefined || value === null) return [];
  if (!hasParts(value)) return [[name, encode(String(value))]];
  return Object.entries(value).flatMap(([key, inner]) => bracketed(`${name}[${key}]`, inner, encode));
}
