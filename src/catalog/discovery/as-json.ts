import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { brief, type Detail, requiredPart, resolverIn, WHOLE, withinTokens } from './details.ts';
import type { Found } from './tool-finder.ts';

const MOST_VALUES = 12;

/** Search results for `call_tool`. Without `tokens`, nothing is left out. */
export function asJson(found: readonly Found[], tokens?: number): PlainObject {
  if (tokens === undefined) return { tools: found.map((one) => describe(one, WHOLE)) };
  const { written, shortened } = withinTokens(found, tokens, describe);
  return { tools: written, ...(shortened && { note: "Shortened. Search for a tool's name to see it whole." }) };
}

function describe({ entry: { listing, tool }, suppliers }: Found, detail: Detail): PlainObject {
  const { readOnlyHint = false, destructiveHint } = listing.annotations ?? {};
  const { schema, optional } = detail.optional
    ? { schema: listing.inputSchema, optional: [] }
    : requiredPart(listing.inputSchema);
  const destroys = destructiveHint ?? (tool.route?.method === 'DELETE' || undefined);
  return {
    name: listing.name,
    description: brief(listing.description ?? listing.title, detail.toolText),
    inputSchema: detail === WHOLE ? schema : outline(schema, detail, detail.depth, resolverIn(listing.inputSchema)),
    ...(optional.length > 0 && { optional: optional.join(' ') }),
    annotations: { readOnlyHint, ...(!readOnlyHint && destroys !== undefined && { destructiveHint: destroys }) },
    ...(suppliers.size > 0 && { idsFrom: Object.fromEntries(suppliers) }),
  };
}

/** Types, choices and short descriptions. The whole schema still checks the call. */
function outline(
  given: unknown,
  detail: Detail,
  depth: number,
  resolve: (schema: PlainObject) => PlainObject,
): unknown {
  if (!isPlainObject(given) || depth < -1) return {};
  const { type, enum: values, items, properties, required, description } = resolve(given);
  const opens = depth > 0 && isPlainObject(properties);
  const inner = (schema: unknown) => outline(schema, detail, depth - 1, resolve);
  return {
    type,
    description: brief(description, detail.argumentText),
    enum: Array.isArray(values) && values.length <= MOST_VALUES ? values : undefined,
    items: items && inner(items),
    properties: opens
      ? Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, inner(one)]))
      : undefined,
    required: opens ? required : undefined,
  };
}
