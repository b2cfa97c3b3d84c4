import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { ErrorData } from '../../base/errors.ts';
import { isPlainObject, writeJson } from '../../base/exact-json.ts';
import { cutText } from '../../calls/cut-result.ts';
import type { ChatCall } from './types.ts';

const LONGEST_ERROR = 1000;

/** As the catalogue gives it: masked, and shortened with a notice. */
export interface CallEnding {
  result: CallToolResult;
  error?: Pick<ErrorData, 'code' | 'message'> | null;
}

/** Ends a call with its result: text for the model, and media for the person. Base64 never reaches the model. */
export function storeResult(call: ChatCall, { result, error }: CallEnding): void {
  const media: NonNullable<ChatCall['media']> = [];
  const binary = (mimeType: string, data: string): string => {
    const type = (['image', 'audio'] as const).find((kind) => mimeType.startsWith(`${kind}/`));
    if (type) media.push({ type, mimeType, data });
    const size = `${Buffer.byteLength(data, 'base64')} bytes`;
    return `[${mimeType}, ${size}. You cannot read it${type ? '; it is shown to the person' : ''}.]`;
  };
  const describe = (block: ContentBlock): string => {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[Link: ${block.name} ${block.uri}]`;
    if (block.type !== 'resource') return binary(block.mimeType, block.data);
    const { resource } = block;
    return 'text' in resource ? resource.text : binary(resource.mimeType ?? 'A file', resource.blob);
  };
  const lines = result.content.map(describe);
  call.status = result.isError ? 'error' : 'ok';
  call.text = [...lines, ...dataBeyondText(result)].join('\n');
  call.media = media.length > 0 ? media : undefined;
  call.error = error ? { code: error.code, message: cutText(error.message, LONGEST_ERROR) } : undefined;
}

/** A result's text should repeat its structured content, but some servers write only a summary there. */
function dataBeyondText({ content, structuredContent }: CallToolResult): string[] {
  if (structuredContent === undefined) return [];
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  const isInText = (value: unknown): boolean =>
    isPlainObject(value) || Array.isArray(value) ? Object.values(value).every(isInText) : text.includes(String(value));
  const json = writeJson(structuredContent);
  return text && (text.length * 2 > json.length || isInText(structuredContent)) ? [] : [json];
}
