import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { ExactNumber, exactNumber } from '../../base/exact-json.ts';
import { isPlainObject } from '../../base/plain-object.ts';
import { type HeaderArgument, headerArguments } from '../../workflow/definition/header-arguments.ts';
import { type Exchange, headerOf } from './exchange.ts';

const declared = new WeakMap<object, HeaderArgument[]>();

/** A gateway may have routed or allowed the call by a header, so the body must say the same. Gives what differs. */
export function paramHeaderFault(exchange: Exchange, { inputSchema }: ToolListing, args: unknown): string | undefined {
  let inHeaders = declared.get(inputSchema);
  if (!inHeaders) {
    inHeaders = headerArguments(inputSchema);
    declared.set(inputSchema, inHeaders);
  }
  for (const { names, header } of inHeaders) {
    const value = names.reduce(
      (outer, name) => (isPlainObject(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined),
      args,
    );
    const sent = headerOf(exchange, `mcp-param-${header}`.toLowerCase());
    if (sent === undefined ? value === undefined || value === null : agrees(decode(sent), value)) continue;
    const fault = sent === undefined ? 'is missing' : 'does not match';
    return `The header Mcp-Param-${header} ${fault}. It must repeat the argument "${names.join('.')}".`;
  }
  return undefined;
}

function agrees(text: string | undefined, value: unknown): boolean {
  if (typeof value === 'number' || value instanceof ExactNumber)
    return /^-?\d+(\.\d+)?$/.test(text ?? '') && String(exactNumber(text ?? '')) === String(value);
  return (typeof value === 'string' || typeof value === 'boolean') && text === String(value);
}

/** `undefined` for base64 that is not exact. */
function decode(sent: string): string | undefined {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(sent)?.[1];
  if (encoded === undefined) return sent;
  const text = Buffer.from(encoded, 'base64').toString();
  return Buffer.from(text).toString('base64') === encoded ? text : undefined;
}
