import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { isHeaderName, isReservedHeader } from '../../../workflow/connections/http/headers.ts';
import { type Style, type Styles, styleName } from '../../../workflow/connections/http/parameter-styles.ts';
import { encodeWritten } from '../../../workflow/connections/http/percent-encoding.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { type FlatSchemas, typesOf } from './flat-schemas.ts';
import type { InputSchemas } from './input-schemas.ts';
import { isTrue, listOf, mapOf, objectOf } from './loose.ts';
import { argumentExpression, notEmpty, type ToolArguments } from './tool-arguments.ts';

/** The values of one of a step's maps, with the styles of those that need one. */
export interface MapSettings {
  values: Record<string, string> | undefined;
  styles: Styles | undefined;
}

/** The specification says to ignore parameters with these names. */
const SET_ELSEWHERE = /^(accept|content-type|authorization)$/i;

export const isJsonType = (type: string): boolean => /[/+]json\s*(;|$)/i.test(type);

/** Turns an operation's parameters into arguments and the settings that send them. */
export class ParameterSettings {
  readonly #parameters: PlainObject[];
  readonly #args: ToolArguments;
  readonly #schemas: InputSchemas;

  constructor(parameters: PlainObject[], args: ToolArguments, schemas: InputSchemas) {
    this.#parameters = parameters;
    this.#args = args;
    this.#schemas = schemas;
  }

  /** A plain value stands in the path itself. One that needs a style is written `{name}`, with its value apart. */
  path(template: string): MapSettings & { path: string } {
    const values = new Map<string, string>();
    const styles = new Map<string, Styles[string] | undefined>();
    const written = new Map<string, string>();
    const place = (name: string): string => {
      // Some documents put placeholders in a query of the path's own, and some never declare them.
      const declared = this.#parameters.filter((one) => one.name === name);
      const parameter = declared.find((one) => one.in === 'path') ?? {
        name,
        schema: { type: 'string' },
        ...declared[0],
      };
      const { expression, style, types } = this.#add({ ...parameter, in: 'path', required: true }, 'simple');
      if (!style && !types.includes('array') && !types.includes('object')) return expression;
      values.set(name, expression);
      styles.set(name, style);
      return `{${name}}`;
    };
    const pieces = template.replace(/#.*/s, '').split(/\{([^{}]+)\}/);
    const path = pieces.map((piece, index) => {
      if (index % 2 === 0) return encodeWritten(piece);
      if (!written.has(piece)) written.set(piece, place(piece));
      return written.get(piece);
    });
    return { path: path.join('').replace(/^(?!\/)/, '/'), values: mapOf(values), styles: mapOf(styles) };
  }

  map(place: 'query' | 'header' | 'cookie', template: string): MapSettings {
    const ownQuery = template.split('?')[1] ?? '';
    const added = this.#parameters
      .filter(
        (one) => one.in === place && !ownQuery.includes(`{${one.name}}`) && (place !== 'header' || isSendable(one)),
      )
      .map((one) => ({ name: String(one.name), ...this.#add(one, place === 'header' ? 'simple' : 'form') }));
    return {
      values: mapOf(added.map(({ name, expression }) => [escapeTemplate(name), expression])),
      styles: mapOf(added.map(({ name, style }) => [name, style])),
    };
  }

  #add(parameter: PlainObject, usual: 'simple' | 'form') {
    const [mediaType, media] = Object.entries(objectOf(parameter.content))[0] ?? [];
    const schema = parameter.schema ?? objectOf(media).schema;
    const { flat } = this.#schemas;
    const whole = flat.of(schema);
    const { example = whole.example, examples = whole.examples } = parameter;
    const written = this.#schemas.write({ ...whole, example, examples }, parameter.description);
    const taken = mediaType ? written : withLongIntegers(usual === 'form' ? notEmpty(written) : written, whole, flat);
    const name = this.#args.add(String(parameter.name), String(parameter.in), taken, isTrue(parameter.required));
    const types = [whole, ...listOf(whole.oneOf)].flatMap((choice) => typesOf(flat.of(choice)));
    const style = mediaType && isJsonType(mediaType) ? 'json' : briefly(writtenStyle(parameter, usual, types));
    return { expression: argumentExpression(name), style, types };
  }
}

/** A JSON number loses digits above 2^53. A parameter is sent as text anyway, so a 64-bit one may be given as text. */
function withLongIntegers(written: PlainObject, source: PlainObject, flat: FlatSchemas): PlainObject {
  if (isPlainObject(written.items))
    return { ...written, items: withLongIntegers(written.items, flat.of(source.items), flat) };
  const types = [written.type].flat();
  const isBounded = ['enum', 'maximum', 'exclusiveMaximum'].some((key) => key in written);
  if (!/^u?int64$/.test(String(source.format)) || !types.includes('integer') || isBounded) return written;
  return {
    ...written,
    type: [...new Set([...types, 'string'])],
    pattern: Number(written.minimum) >= 0 ? '^[0-9]+$' : '^-?[0-9]+$',
    description: `${written.description ?? ''} (As a string if over 15 digits.)`.trim(),
  };
}

function isSendable({ name, required }: PlainObject): boolean {
  const header = String(name);
  if (isHeaderName(header)) return !SET_ELSEWHERE.test(header) && !isReservedHeader(header);
  if (!isTrue(required)) return false;
  throw new PatchbayError('invalid_request', `It needs a header named "${header}", which HTTP does not allow.`);
}

/** Only what differs from the step's own way of sending a value of these types. */
export function writtenStyle(source: PlainObject, usual: 'simple' | 'form', types: string[]): Style {
  const style = styleName.safeParse(source.style).data ?? usual;
  const allowReserved = (usual === 'form' && isTrue(source.allowReserved)) || undefined;
  const isScalar = types.length > 0 && !types.includes('array') && !types.includes('object');
  if (isScalar) return { style: style === 'label' || style === 'matrix' ? style : undefined, allowReserved };
  const explodesAnyway = style === 'form' || style === 'deepObject';
  const explode = source.explode === undefined ? explodesAnyway : isTrue(source.explode);
  if (style === 'simple' && usual === 'form') return { explode: false, allowReserved };
  return {
    style: style !== usual || (style === 'form' && explode && types.includes('object')) ? style : undefined,
    explode: explode === explodesAnyway || style === 'deepObject' ? undefined : explode,
    allowReserved,
  };
}

export function briefly({ style, ...others }: Style): Styles[string] | undefined {
  return Object.values(others).some((setting) => setting !== undefined) ? { style, ...others } : style;
}
