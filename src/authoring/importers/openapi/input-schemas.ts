import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { allowedValues, constraintsOf, remarksOn } from './constraints.ts';
import { fileForms, isFile } from './files.ts';
import { type FlatSchemas, fieldsOf, takesOtherFields, typesOf } from './flat-schemas.ts';
import { isTrue, mapOf, objectOf, shorten, textOf } from './loose.ts';
import { Variants } from './variants.ts';

/** How much of the document one tool may carry. */
export interface Detail {
  /** Characters in a tool's description, and in an argument's. */
  toolText: number;
  argumentText: number;
  /** Roughly the characters of a required field's schema. Levels are left out, deepest first, until it fits. */
  fieldSize: number;
}

const DEEPEST = 12;
const LEVELS_OF_CHOICES = 3;
const SIZE_OF_A_NODE = 40;
const LEAST_ROOM = 250;
const ROOM_FOR_OWN_FIELDS = 200_000;
const LONGEST_NESTED_TEXT = 120;
const LEAST_TEXT_WITH_EXAMPLES = 300;

interface Pass {
  room: number;
  /** Something was left out for depth, so another level would show more. */
  cut: boolean;
  files: boolean;
  /** The depth at which the current field began; unset above the fields. */
  fieldDepth?: number;
  /** The lists of properties and choices being written, to notice a schema inside itself. */
  open: Set<unknown>;
}

/**
 * Writes finite, self-contained JSON Schemas. An object whose fields are listed takes no others, unless the document says
 * that it does. Whatever is left out for size is sent unchecked.
 */
export class InputSchemas {
  readonly flat: FlatSchemas;
  readonly variants: Variants;
  readonly detail: Detail;
  shortened = false;

  constructor(flat: FlatSchemas, detail: Detail) {
    this.flat = flat;
    this.variants = new Variants(flat);
    this.detail = detail;
  }

  /** Always lists the schema's own fields. With `files`, a binary string becomes an upload. */
  write(schema: unknown, description: unknown, files = false): PlainObject {
    const flat = this.flat.of(schema);
    const described = textOf(description) ? { ...flat, description } : flat;
    const pass: Pass = { room: ROOM_FOR_OWN_FIELDS, cut: false, files, open: new Set() };
    const written = this.#node(described, LEVELS_OF_CHOICES, pass);
    this.shortened ||= pass.cut || pass.room < 0;
    return written;
  }

  /** One field of a body, as an argument of its own. */
  writeField(schema: unknown, required: boolean, files: boolean): PlainObject {
    const pass: Pass = { room: ROOM_FOR_OWN_FIELDS, cut: false, files, open: new Set() };
    const written = this.#fitted(schema, required, pass);
    this.shortened ||= pass.cut;
    return written;
  }

  /** As many levels as fit. Each field has room of its own, so that a vast one does not flatten the others. */
  #fitted(field: unknown, required: boolean, outer: Pass): PlainObject {
    const room = Math.max(LEAST_ROOM, this.detail.fieldSize / (required ? 1 : 6));
    let best: PlainObject = {};
    for (let depth = 0; depth <= DEEPEST; depth++) {
      const pass: Pass = { ...outer, room, cut: false, fieldDepth: depth };
      const written = this.#node(field, depth, pass);
      if (pass.room < 0 && depth > 0) break;
      outer.room -= SIZE_OF_A_NODE;
      if (!pass.cut && pass.room >= 0) return written;
      best = written;
    }
    outer.cut = true;
    return best;
  }

  #node(schema: unknown, depth: number, pass: Pass): PlainObject {
    const isNested = depth < (pass.fieldDepth ?? 0);
    if (pass.room < 0 && (isNested || pass.fieldDepth === undefined)) return {};
    const flat = this.flat.of(schema);
    const text = shorten(
      textOf(flat.description),
      Math.min(this.detail.argumentText, isNested ? LONGEST_NESTED_TEXT : Infinity),
    ).replace(/\s*\n\s*/g, ' ');
    pass.room -= SIZE_OF_A_NODE + (isNested ? text.length : 0);
    if (pass.files && isFile(flat)) {
      const type = textOf(flat.contentMediaType);
      return { description: `${text}${type && ` (${type})`}`.trim() || undefined, anyOf: fileForms() };
    }

    const nullable = isTrue(flat.nullable) || isTrue(flat['x-nullable']);
    const types = typesOf(flat);
    if (nullable && types.length > 0 && !types.includes('null')) types.push('null');
    const values = allowedValues(flat, types);
    if (values && (nullable || types.includes('null')) && !values.includes(null)) values.push(null);
    if (isNested) pass.room -= String(values ?? '').length;
    const remarks = remarksOn(flat, !isNested && this.detail.argumentText >= LEAST_TEXT_WITH_EXAMPLES);
    const inner = this.#inside(flat, types, depth, pass, remarks);
    if (nullable && Array.isArray(inner.anyOf)) inner.anyOf.push({ type: 'null' });
    const description = [text && remarks.length > 0 ? text.replace(/[\p{L}\p{N}`)]$/u, '$&.') : text, ...remarks]
      .join(' ')
      .trim();
    const type = types.length > 1 ? types : types[0];
    return (
      mapOf(
        Object.entries({
          type,
          description: description || undefined,
          enum: values,
          ...constraintsOf(flat, types),
          ...inner,
        }),
      ) ?? {}
    );
  }

  #inside(flat: PlainObject, types: string[], depth: number, pass: Pass, remarks: string[]): PlainObject {
    const isList = types.includes('array');
    const choices = this.variants.of(flat);
    const extra = isPlainObject(flat.additionalProperties) ? flat.additionalProperties : undefined;
    const contents = choices?.identity ?? flat.properties ?? flat.items ?? extra;
    // Model APIs refuse a list that does not say what its items are.
    const unchecked = isList ? { items: {} } : {};
    if (!contents || Object.keys(contents).length === 0) return unchecked;
    const recursive = pass.open.has(contents);
    const item = this.flat.of(flat.items);
    const isPlainList =
      contents === flat.items && !(item.properties ?? item.items ?? item.oneOf ?? item.additionalProperties);
    // The choices of an upload are shown at any depth, since the step must be given it in the right form.
    const isUpload = pass.files && !flat.properties && pass.room >= 0 && depth > -LEVELS_OF_CHOICES;
    if (recursive || (depth <= 0 && !isPlainList && !isUpload)) {
      const name = textOf(flat.$name ?? item.$name).replace(/^.*\./, '');
      pass.cut ||= !recursive;
      remarks.push(
        recursive
          ? `(Nested${name && ` ${name}`}: the same shape again.)`
          : `(${name && `${name}: `}details left out.)`,
      );
      return unchecked;
    }
    pass.open.add(contents);
    const choice = (schema: unknown): PlainObject => this.#node(schema, depth - 1, pass);
    const write = (schema: unknown, needed = true): PlainObject =>
      pass.fieldDepth === undefined && pass.room >= 0 ? this.#fitted(schema, needed, pass) : choice(schema);
    // A choice that is an object has the shared fields among its own.
    const fields = choices || (types.length > 0 && !types.includes('object')) ? [] : fieldsOf(flat, this.flat);
    const { files } = pass;
    // An object inside a part is sent as JSON, which holds no files.
    pass.files &&= pass.fieldDepth === undefined;
    const properties = mapOf(fields.map(({ name, schema, required }) => [name, write(schema, required)]));
    pass.files = files;
    const required = fields.filter((field) => field.required).map(({ name }) => name);
    const isClosed = properties && Object.keys(objectOf(flat.properties)).length > 0 && !takesOtherFields(flat);
    const others = extra && !choices && !flat.patternProperties ? write(extra) : undefined;
    const inner = {
      properties,
      required: required.length > 0 ? required : undefined,
      additionalProperties: isClosed ? false : others,
      items: isList ? write(flat.prefixItems || Array.isArray(flat.items) || choices ? {} : flat.items) : undefined,
      // `oneOf` would refuse a value that fits two choices once either is shortened.
      anyOf: choices?.list.map(choice),
    };
    pass.open.delete(contents);
    return inner;
  }
}
