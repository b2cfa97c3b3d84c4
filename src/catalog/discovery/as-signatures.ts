import { estimateTokens } from '../../base/token-estimate.ts';
import type { PublishedTool } from '../endpoint.ts';
import { brief, type Detail, requiredPart, resolverIn, WHOLE, withinTokens } from './details.ts';
import type { Found } from './tool-finder.ts';
import { isIdentifier, typeOf } from './typescript.ts';

/** For the reply types of a tool that was asked for by name, and of a type that was. */
const TOKENS_OF_TYPES = 1500;
/** The part of a search's tokens that is kept for the types of its best match. */
const SHARE_OF_TYPES = 0.45;

export type Types = Readonly<Record<string, string>>;
export const typesOf = ({ server }: PublishedTool): Types => server.settings.types ?? {};

/** Search results for `run_script`. Without `tokens`, no argument is left out. */
export function asSignatures(found: readonly Found[], tokens?: number): string {
  const declared = new Set<string>();
  const typesFor = ({ entry }: Found, most: number, always: boolean): string[] =>
    declarations(entry.tool.returns ?? '', typesOf(entry), most, declared, always);
  if (tokens === undefined)
    return found.flatMap((one) => [signature(one, WHOLE), ...typesFor(one, TOKENS_OF_TYPES, true)]).join('\n');
  const types = found[0] ? typesFor(found[0], tokens * SHARE_OF_TYPES, true) : [];
  const { written, shortened, tokensLeft } = withinTokens(found, tokens - estimateTokens(types.join('\n')), signature);
  for (const one of found.slice(1)) types.push(...typesFor(one, tokensLeft / found.length, false));
  const hasMore = shortened || found.some(({ entry }) => entry.tool.returns);
  return [...written, ...types, ...(hasMore ? ["// Search for a tool's or a type's name to see it whole."] : [])].join(
    '\n',
  );
}

export const asDeclaration = (name: string, types: Types): string =>
  declarations(name, types, TOKENS_OF_TYPES, new Set(), true).join('\n');

function signature({ entry, suppliers }: Found, detail: Detail): string {
  const { name, description, title, inputSchema, outputSchema, annotations } = entry.listing;
  const { schema, optional } = detail.optional ? { schema: inputSchema, optional: [] } : requiredPart(inputSchema);
  const written = typeOf(schema, {
    depth: detail.depth,
    resolve: resolverIn(inputSchema),
    comment: (field) => brief(field.description, detail.argumentText)?.replace(/\s+/g, ' '),
  });
  const fields = [
    ...(written === 'object' ? [] : [written.slice(1, -1)]),
    ...(optional.length > 0 ? [`/* optional: ${optional.join(' ')} */`] : []),
  ];
  const returns = outputSchema
    ? typeOf(outputSchema, { depth: detail.depth + 1, resolve: resolverIn(outputSchema) })
    : (entry.tool.returns ?? 'any');
  const picked = entry.tool.adjustments?.findLast((one) => 'pick' in one)?.pick;
  const notes = [
    brief(description ?? title, detail.toolText)?.replace(/\s+/g, ' '),
    annotations?.readOnlyHint ? undefined : entry.tool.confirm ? '[asks first]' : '[writes]',
    picked && !outputSchema && `[gives only ${picked.join(', ')}]`,
    ...[...suppliers].map(([argument, tool]) => `[${argument} from ${tool}]`),
  ].filter(Boolean);
  const callee = isIdentifier(name) ? `tools.${name}` : `tools[${JSON.stringify(name)}]`;
  const line = `${callee}(${fields.length > 0 ? `{${fields.join(',')}}` : ''}): ${returns}`;
  return notes.length > 0 ? `// ${notes.join(' ')}\n${line}` : line;
}

/** The types that a type names, then those that they name, the most used first. With `always`, the first is never left out. */
function declarations(type: string, types: Types, tokens: number, declared: Set<string>, always: boolean): string[] {
  const namedIn = (text: string): string[] => {
    const uses = new Map<string, number>();
    for (const [name] of text.matchAll(/(?<![\w$"])[A-Za-z_$][\w$]*(?![\w$"]|\??:)/g))
      if (Object.hasOwn(types, name)) uses.set(name, (uses.get(name) ?? 0) + 1);
    return [...uses].sort((a, b) => b[1] - a[1]).map(([name]) => name);
  };
  const lines: string[] = [];
  let left = tokens;
  // A set's loop also visits what is added during it.
  const wanted = new Set(namedIn(type));
  for (const name of wanted) {
    if (declared.has(name)) continue;
    const line = `type ${name} = ${types[name]}`;
    left -= estimateTokens(line);
    if (left < 0 && !(always && lines.length === 0)) break;
    lines.push(line);
    declared.add(name);
    for (const inner of namedIn(types[name] ?? '')) wanted.add(inner);
  }
  return lines;
}
