import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import type { ErrorData } from '../base/errors.ts';
import { writeJson } from '../base/exact-json.ts';
import { formatBytes } from '../base/quantities.ts';
import { cutText } from '../catalog/cut-result.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { ChatCall } from './types.ts';

const LONGEST_ERROR = 1000;

export interface CallEnding {
  result: CallToolResult;
  error?: Pick<ErrorData, 'code' | 'message'> | null;
}

/** Ends a call with its result. */
export function storeResult(runtime: Runtime, call: ChatCall, { result, error }: CallEnding): void {
  const { text, media } = readResult(runtime, result);
  Object.assign(call, { status: result.isError ? 'error' : 'ok', text, media });
  if (error) call.error = { code: error.code, message: cutText(runtime.secrets.mask(error.message), LONGEST_ERROR) };
}

/** Splits a result into the text for the model and the media for the person. Base64 never reaches the model. */
function readResult({ secrets, limits }: Runtime, result: CallToolResult): { text: string; media: ChatCall['media'] } {
  const media: NonNullable<ChatCall['media']> = [];
  // The catalogue shortens text blocks only, so embedded and structured data share an allowance here.
  let room = limits.result;
  const fitted = (given: string): string => {
    // Masked before the cut, since half of a secret would not be recognised.
    const whole = secrets.mask(given);
    const text = cutText(whole, Math.max(room, 0));
    room -= Buffer.byteLength(text);
    return text === whole
      ? text
      : `${text}\n[Shortened: the rest is over ${formatBytes(limits.result)}. Ask for less.]`;
  };
  const binary = (mimeType: string, data: string): string => {
    const type = (['image', 'audio'] as const).find((kind) => mimeType.startsWith(`${kind}/`));
    if (type) media.push({ type, mimeType, data });
    const size = `${Buffer.byteLength(data, 'base64')} bytes`;
    return `[${mimeType}, ${size}. You cannot read it${type ? '; it is shown to the person' : ''}.]`;
  };
  const describe = (block: ContentBlock): string => {
    if (block.type === 'text') return secrets.mask(block.text);
    if (block.type === 'resource_link') return secrets.mask(`[Link: ${block.name} ${block.uri}]`);
    if (block.type !== 'resource') return binary(block.mimeType, block.data);
    const { resource } = block;
    return 'text' in resource ? fitted(resource.text) : binary(resource.mimeType ?? 'A file', resource.blob);
  };
  const lines = result.content.map(describe);
  if (result.structuredContent !== undefined && !result.content.some((block) => block.type === 'text')) {
    lines.push(fitted(writeJson(result.structuredContent)));
  }
  return { text: lines.join('\n'), media: media.length > 0 ? media : undefined };
}
