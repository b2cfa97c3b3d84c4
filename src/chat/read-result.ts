import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { formatBytes } from '../base/quantities.ts';
import { cutText } from '../catalog/cut-result.ts';
import type { ChatCall } from './types.ts';

/** Splits a result into the text for the model and the media for the person. Base64 never reaches the model. */
export function readResult(result: CallToolResult, mostBytes: number): { text: string; media: ChatCall['media'] } {
  const media: NonNullable<ChatCall['media']> = [];
  // The catalogue shortens text blocks only, so embedded and structured data share an allowance here.
  let room = mostBytes;
  const fitted = (whole: string): string => {
    const text = cutText(whole, Math.max(room, 0));
    room -= Buffer.byteLength(text);
    return text === whole ? text : `${text}\n[Shortened: the rest is over ${formatBytes(mostBytes)}. Ask for less.]`;
  };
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
    return 'text' in resource ? fitted(resource.text) : binary(resource.mimeType ?? 'A file', resource.blob);
  };
  const lines = result.content.map(describe);
  if (result.structuredContent !== undefined && !result.content.some((block) => block.type === 'text')) {
    lines.push(fitted(JSON.stringify(result.structuredContent)));
  }
  return { text: lines.join('\n'), media: media.length > 0 ? media : undefined };
}
