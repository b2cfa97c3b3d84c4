import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { estimateTokens } from '../../base/token-estimate.ts';
import { resolvePointer } from '../../workflow/definition/json-schema-check.ts';

/** How much is said of one tool. */
export interface Detail {
  /** In characters, as is `argumentText`. */
  toolText: number;
  argumentText: number;
  /** Levels of objects in its arguments. */
  depth: number;
  /** Optional arguments are spelt out, and not only named. */
  optional: boolean;
}

export const WHOLE: Detail = { toolText: Infinity, argumentText: Infinity, depth: 8, optional: true };

/** From the barest to the fullest. */
export const DETAILS: Detail[] = [
  { toolText: 90, argumentText: 0, depth: 1, optional: false },
  { toolText: 160, argumentText: 0, depth: 2, optional: true },
  { toolText: 300, argumentText: 70, depth: 3, optional: true },
  WHOLE,
];

/**
 * Writes each tool as fully as the tokens allow, the best match first. That one always has all of its arguments, since
 * it is the one most often called.
 */
export function withinTokens<Item, Written>(
  items: readonly Item[],
  tokens: number,
  write: (item: Item, detail: Detail) => Written,
): { written: Written[]; shortened: boolean; tokensLeft: number } {
  const textOf = (written: Written): string => (typeof written === 'string' ? written : JSON.stringify(written));
  const forms = items.map((item) =>
    DETAILS.map((detail) => {
      const written = write(item, detail);
      const text = textOf(written);
      return { written, text, cost: estimateTokens(text) };
    }),
  );
  let tokensLeft = forms.reduce((left, [barest]) => left - (barest?.cost ?? 0), tokens);
  let shortened = false;
  // No tool is told of more fully than a better match was.
  let level = DETAILS.length - 1;
  const written = forms.flatMap((ofOne, rank) => {
    const least = ofOne[0]?.cost ?? 0;
    const fitting = ofOne.findLastIndex(({ cost }, at) => at <= level && cost - least <= tokensLeft);
    level = Math.max(fitting, rank === 0 ? 1 : 0);
    const chosen = ofOne[level];
    if (!chosen) return [];
    tokensLeft -= chosen.cost - least;
    shortened ||= chosen.text !== ofOne.at(-1)?.text;
    level = Math.max(level, 1);
    return [chosen.written];
  });
  return { written, shortened, tokensLeft };
}

/** As many whole sentences as fit, or else the start of the first. */
export function brief(text: unknown, length: number): string | undefined {
  if (typeof text !== 'string' || length === 0) return undefined;
  if (text.length <= length) return text;
  const start = text
    .slice(0, length * 2)
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, length + 1);
  return /^.{10,}(?:[.!?](?= )|[。！？])/.exec(start)?.[0] ?? `${start.replace(/ \S*$|\p{Cs}$/u, '')}…`;
}

/** Follows a schema's own `$ref`s. */
export const resolverIn =
  (root: unknown) =>
  (schema: PlainObject): PlainObject => {
    const { $ref, ...beside } = schema;
    const target = typeof $ref === 'string' && $ref.startsWith('#') && resolvePointer(root as PlainObject, $ref);
    return isPlainObject(target) ? { ...target, ...beside } : schema;
  };

const MOST_NAMED = 12;

/** The schema with only its required arguments, and the names of the others. */
export function requiredPart(schema: PlainObject): { schema: PlainObject; optional: string[] } {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(isPlainObject(schema.properties) ? schema.properties : {});
  const optional = fields.flatMap(([name]) => (required.includes(name) ? [] : name));
  return {
    schema: { ...schema, properties: Object.fromEntries(fields.filter(([name]) => required.includes(name))) },
    optional: optional.length > MOST_NAMED ? [...optional.slice(0, MOST_NAMED), '…'] : optional,
  };
}
