import { z } from 'zod';

type Schema = z.core.$ZodType;

/** The parts of a schema's definition that hold the schemas of what a file writes. */
const NESTED = ['innerType', 'element', 'valueType', 'in', 'options', 'items'];

/** A copy that refuses an unknown key at any depth, where `z.object` would drop it without a word. */
export function refusingUnknownKeys<Shape extends Schema>(schema: Shape, copies = new Map<Schema, Schema>()): Shape {
  const known = copies.get(schema);
  if (known) return known as Shape;
  const copyOf = (inner: Schema): Schema => refusingUnknownKeys(inner, copies);
  const definition: Record<string, unknown> = { ...schema._zod.def };
  for (const part of NESTED) {
    const inner = definition[part] as Schema | Schema[] | undefined;
    if (inner) definition[part] = Array.isArray(inner) ? inner.map(copyOf) : copyOf(inner);
  }
  if (definition.type === 'object') {
    const shape = definition.shape as Record<string, Schema>;
    // Getters, because a schema may hold itself.
    const fields = Object.keys(shape).map((key) => [
      key,
      { enumerable: true, get: () => copyOf(shape[key] as Schema) },
    ]);
    definition.shape = Object.defineProperties({}, Object.fromEntries(fields));
    definition.catchall ??= z.never();
  }
  const copy = z.core.clone(schema, definition as unknown as Shape['_zod']['def']);
  const { id: _id, ...notes } = z.globalRegistry.get(schema) ?? {};
  z.globalRegistry.add(copy, notes);
  copies.set(schema, copy);
  return copy;
}
