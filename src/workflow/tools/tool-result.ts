import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject, withNumbersAsText } from '../../base/exact-json.ts';
import { JsonText, LONG_TEXT, lazilyParsed, parsed, toJsonText } from '../../base/json-text.ts';
import { type FreeFormFields, mayHoldLabel, withLabels } from '../json-schema/free-form.ts';
import { lazyValidator } from '../json-schema/schema-validator.ts';

export const asText = (value: unknown): string =>
  typeof value === 'string' || value instanceof ExactNumber ? String(value) : JSON.stringify(value ?? null);

export function textOf({ content }: CallToolResult): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
}

/** For a tool's `fitsOutput`. A schema that cannot be compiled here may still be one that a client enforces. */
export function outputTest(outputSchema: PlainObject | undefined): ((value: unknown) => boolean) | undefined {
  const validate = outputSchema && lazyValidator(outputSchema);
  if (!validate) return undefined;
  return (value) => {
    try {
      return !validate(value);
    } catch {
      return false;
    }
  };
}

/** Turns a tool's value into its result, checking it against the tool's `output` schema if there is one. */
export function resultMaker(
  outputSchema: PlainObject | undefined,
): (value: unknown, freeForm?: FreeFormFields) => CallToolResult {
  const validate = outputSchema && lazyValidator(outputSchema);
  return (given, freeForm) => {
    const isStructured = given instanceof JsonText || isPlainObject(given) || Array.isArray(given);
    const json = isStructured && !validate ? toJsonText(given) : undefined;
    const isPlain = json && !json.mayHoldLongNumbers && !(freeForm && mayHoldLabel(json.text));
    if (isPlain && !MAY_BE_FILE.test(json.text)) return structuredResult(json);
    let value = parsed(json ?? given);
    if (freeForm) {
      const labelled = withLabels(value, freeForm);
      if (!validate?.(labelled)) value = labelled;
    }
    const file = !validate && fileResult(value);
    if (file) return file;
    // A long number fits both where a number is wanted and where text is.
    const faults = validate?.(value) && validate(withNumbersAsText(value).value);
    if (faults) {
      const remedy = 'Correct the workflow or its "output" schema.';
      throw new PatchbayError(
        'invalid_output',
        `The result does not fit the tool's output: ${faults.join('; ')}. ${remedy}`,
      );
    }
    const content: ContentBlock[] = [{ type: 'text', text: asText(value) }];
    return validate || isStructured ? { content, structuredContent: value } : { content };
  };
}

function structuredResult(json: JsonText): CallToolResult {
  if (json.text.length < LONG_TEXT && json.isParsed)
    return { content: [{ type: 'text', text: json.text }], structuredContent: json.value };
  const block = lazilyParsed({ type: 'text', text: json.quoted }) as unknown as ContentBlock;
  return lazilyParsed({ content: [block], structuredContent: json });
}

export function errorResult({ code, message, step }: PatchbayError, run: string): CallToolResult {
  return {
    content: [{ type: 'text', text: message }],
    isError: true,
    _meta: { 'patchbay/error': { code, step, run } },
  };
}

/** Checks explicit blocks against the protocol. Plain text stands for a text block. */
export async function contentBlocks(value: unknown): Promise<ContentBlock[]> {
  const { specTypeSchemas } = await import('@modelcontextprotocol/server');
  return [value].flat().flatMap((given, index) => {
    if (given === null || given === undefined) return [];
    const block = typeof given === 'string' ? { type: 'text', text: given } : given;
    const checked = specTypeSchemas.ContentBlock['~standard'].validate(block);
    if (!checked.issues) return [checked.value];
    const type = isPlainObject(block) ? String(block.type) : '';
    const remedy = NEEDS[type] ?? `Give it a "type": ${Object.keys(NEEDS).join(', ')}.`;
    throw new PatchbayError('invalid_output', `Content block ${index + 1} is not valid. ${remedy}`);
  });
}

const NEEDS: Record<string, string> = {
  text: 'A text block has "text".',
  image: 'An image has "data" in base64 and a "mimeType".',
  audio: 'Audio has "data" in base64 and a "mimeType".',
  resource: 'A resource block has "resource", with a "uri" and either "text" or "blob".',
  resource_link: 'A link has a "uri" and a "name".',
};

export interface FileValue {
  base64: string;
  mediaType: string;
}

const MAY_BE_FILE = /^\{"(base64|mediaType|filename)":/;
const BYTES = 'application/octet-stream';
const FILE_PREFIX = 'patchbay://files/';
/** File stores often declare no better type than bytes. These are the starts of the common images, in base64. */
const IMAGE_STARTS = Object.entries({ iVBORw0KGg: 'image/png', '/9j/': 'image/jpeg', R0lGOD: 'image/gif' });

/** A tool's value that is a file becomes the block for its type, since a model can do nothing with base64 as text. */
function fileResult(value: unknown): CallToolResult | undefined {
  if (!isPlainObject(value)) return undefined;
  const { base64: data, mediaType, filename } = value;
  if (typeof data !== 'string' || typeof mediaType !== 'string') return undefined;
  const named = typeof filename === 'string';
  if (Object.keys(value).length > (named ? 3 : 2) || data.length % 4 !== 0) return undefined;
  if (/[^A-Za-z\d+/=]|=[^=]|={3}/.test(data)) return undefined;
  const declared = mediaType.toLowerCase();
  const sniffed = declared.endsWith('/octet-stream') && IMAGE_STARTS.find(([start]) => data.startsWith(start));
  const mimeType = sniffed ? sniffed[1] : declared;
  if (mimeType.startsWith('image/')) return { content: [{ type: 'image', data, mimeType }] };
  if (mimeType.startsWith('audio/')) return { content: [{ type: 'audio', data, mimeType }] };
  const uri = FILE_PREFIX + (named ? filename.replace(/[^\w.-]+/g, '_') : 'result');
  return { content: [{ type: 'resource', resource: { uri, mimeType, blob: data } }] };
}

/** The file that a result is, for a workflow that calls the tool. */
export function fileIn(content: ContentBlock[]): FileValue | undefined {
  const block = content.length === 1 ? content[0] : undefined;
  if (block?.type === 'image' || block?.type === 'audio') return { base64: block.data, mediaType: block.mimeType };
  if (block?.type !== 'resource' || !('blob' in block.resource)) return undefined;
  return { base64: block.resource.blob, mediaType: block.resource.mimeType ?? BYTES };
}
