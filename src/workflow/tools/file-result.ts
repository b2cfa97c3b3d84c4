import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { isPlainObject } from '../../base/plain-object.ts';

export interface FileValue {
  base64: string;
  mediaType: string;
}

const BYTES = 'application/octet-stream';
const FILE_PREFIX = 'patchbay://files/';
/** File stores often declare no better type than bytes. These are the starts of the common images, in base64. */
const IMAGE_STARTS = Object.entries({ iVBORw0KGg: 'image/png', '/9j/': 'image/jpeg', R0lGOD: 'image/gif' });

/** A tool's value that is a file becomes the block for its type, since a model can do nothing with base64 as text. */
export function fileResult(value: unknown): CallToolResult | undefined {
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
