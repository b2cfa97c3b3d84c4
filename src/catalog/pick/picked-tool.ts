import type { CallToolResult, Tool as ToolListing } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, parseJson } from '../../base/exact-json.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import { resultMaker, textOf } from '../../workflow/tools/tool-result.ts';
import { describeFields, type FieldTree, fieldTree, pickFields } from './fields.ts';

const makeResult = resultMaker(undefined);

/** The tool with only these fields in its result. A caller is also told of each one that was not there. */
export function withPick(tool: Tool, paths: readonly string[], byCaller = false): Tool {
  const outputSchema = pickedSchema(tool.listing.outputSchema, fieldTree(paths)) as ToolListing['outputSchema'];
  return {
    ...tool,
    listing: { ...tool.listing, outputSchema },
    fitsOutput: byCaller ? undefined : outputSchema && tool.fitsOutput && (() => true),
    async run(args, run) {
      const result = await tool.run(args, run);
      const whole = result.isError ? undefined : dataOf(result);
      // Such as CSV. A file's `pick` may be there to keep fields back, so the whole is not given in their place.
      if (whole === undefined && !byCaller && !result.isError && textOf(result).trim().includes('\n')) {
        const cause = 'The call itself succeeded, but its result is text, from which "pick" cannot keep fields.';
        throw new PatchbayError('invalid_definition', `${cause} Remove "pick" from this tool's settings or rule.`);
      }
      if (whole === undefined) return byCaller && !result.isError ? noted(result, 'the result has no fields') : result;
      const { value, missing } = pickFields(whole, paths);
      const absent = () => `there is no field ${missing.map((path) => `"${path}"`).join(', ')}`;
      if (missing.length === paths.length) {
        const cause = `The call itself succeeded, but "pick" matches nothing: ${absent()}.`;
        throw new PatchbayError('invalid_arguments', `${cause} The fields are: ${describeFields(whole) || 'none'}.`);
      }
      const made = makeResult(value);
      const picked = { ...result, ...made, content: [...made.content, ...result.content.filter(isNotText)] };
      return byCaller && missing.length > 0 ? noted(picked, absent()) : picked;
    },
  };
}

const isNotText = ({ type }: { type: string }): boolean => type !== 'text';

const noted = (result: CallToolResult, note: string): CallToolResult => ({
  ...result,
  content: [...result.content, { type: 'text', text: `[pick: ${note}.]` }],
});

/** A result's list or object. Many hosted tools give theirs only as JSON text. */
export function dataOf(result: CallToolResult): unknown {
  const { structuredContent } = result;
  if (Array.isArray(structuredContent) || isPlainObject(structuredContent)) return structuredContent;
  const text = textOf(result);
  try {
    return /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Describes the picked fields by type alone, which every picked value fits whatever else the schema asked for. */
function pickedSchema(schema: unknown, tree: FieldTree): unknown {
  if (!isPlainObject(schema)) return undefined;
  const { type, items, properties } = schema;
  if (items) return { type, items: pickedSchema(items, tree) };
  if (!isPlainObject(properties)) return { type };
  const kept = Object.entries(properties).flatMap(([key, property]) => {
    const inner = tree.get(key);
    if (!inner) return [];
    const standsAlone = inner === true && !JSON.stringify(property).includes('"$ref"');
    return [[key, standsAlone ? property : (pickedSchema(property, inner === true ? new Map() : inner) ?? {})]];
  });
  return { type, properties: Object.fromEntries(kept) };
}
