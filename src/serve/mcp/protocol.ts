import type {
  CallToolResult,
  Implementation,
  InputRequiredResult,
  Tool as ToolListing,
} from '@modelcontextprotocol/server';
import type { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { JsonText, unparsed } from '../../base/json-text.ts';
import { VERSION } from '../../base/version.ts';
import type { Round } from '../../calls/durable/types.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import { TASKS_EXTENSION } from '../../catalog/waiting-tools.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import { NOT_JSON } from '../http/json-body.ts';

// What the direct route and the SDK binding must agree on. It imports no SDK code, so that a first call need not wait for it.

export const MODERN_VERSION = '2026-07-28';
export const LEGACY_VERSIONS = new Set(['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']);
/** What a legacy request with neither a version header nor a session is taken to speak. */
export const ASSUMED_VERSION = '2025-03-26';

export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
} as const;

export const RPC = {
  parseError: -32700,
  invalidRequest: -32600,
  invalidParams: -32602,
  internalError: -32603,
  legacyResourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
} as const;

/** Many clients give up on a call after a minute, even those that ask for progress. */
export const PATIENCE_MS = 50_000;

export const followsTasks = (capabilities: unknown): boolean =>
  isPlainObject(capabilities) && isPlainObject(capabilities.extensions) && TASKS_EXTENSION in capabilities.extensions;

/** The call was refused for its rate before any step ran, which over HTTP is a 429. */
export const isThrottled = (error: PatchbayError): boolean => error.code === 'rate_limited' && !error.step;

/** The failures of a call that are errors of the protocol. Any other is a result, for the model to read. */
export const isProtocolError = (error: PatchbayError, modern: boolean): boolean =>
  error.code === 'unknown_tool' || isThrottled(error) || (modern && error.code === 'missing_capability');

export function serverInfo(endpoint: Endpoint | undefined): Implementation {
  const server = endpoint?.server;
  return { name: server?.name ?? 'Patchbay', version: server?.version ? String(server.version) : VERSION };
}

/** A client names itself, so what it says is cut to a sane length before it is recorded or put in a token. */
export function clientInfo(via: string, protocolVersion: string, about: unknown): ClientInfo {
  if (!isPlainObject(about)) return { via, protocolVersion };
  return { via, name: cut(String(about.name), 100), version: cut(String(about.version), 50), protocolVersion };
}

/** The clone is a string of its own, where a slice would keep the whole of a long one in memory. */
const cut = (text: string, most: number): string => (text.length > most ? structuredClone(text.slice(0, most)) : text);

/** Before 2026-07-28 structured content is an object. Any other is wrapped if a schema promises it, or else left out. */
export function forLegacyClient(result: CallToolResult, listing: ToolListing | undefined): CallToolResult {
  const { structuredContent } = unparsed(result);
  if (structuredContent === undefined) return result;
  if (listing && hasWrappedOutput(listing))
    return { ...result, structuredContent: { result: result.structuredContent } };
  const isObject =
    structuredContent instanceof JsonText ? structuredContent.text[0] === '{' : isPlainObject(structuredContent);
  return isObject ? result : { ...unparsed(result), structuredContent: undefined };
}

export const inputRequired = ({ requests, state }: Round): InputRequiredResult =>
  ({ resultType: 'input_required', inputRequests: requests, requestState: state }) as InputRequiredResult;

export const hasWrappedOutput = ({ outputSchema }: ToolListing): boolean =>
  !!outputSchema && outputSchema.type !== 'object';

const rpcData = ({ code, details }: PatchbayError): PlainObject =>
  code === 'missing_capability' ? { requiredCapabilities: details?.requiredCapabilities } : { code };

/** The protocol wants a server's own codes outside the range that JSON-RPC reserves, so ours are HTTP's statuses. */
function rpcCode({ code, details, status }: PatchbayError): number {
  if (code === 'missing_capability') return RPC.missingCapability;
  if (details === NOT_JSON) return RPC.parseError;
  if (code === 'invalid_request') return RPC.invalidRequest;
  if (code === 'unknown_tool' || code === 'invalid_arguments' || code === 'not_found') return RPC.invalidParams;
  return status === 500 ? RPC.internalError : status;
}

export const rpcErrorOf = (error: PatchbayError) => ({
  code: rpcCode(error),
  message: error.message,
  data: rpcData(error),
});

/** `request` is whatever was received, if it could be read. */
export function rpcError(request: unknown, error: PatchbayError): object {
  const id = isPlainObject(request) ? request.id : null;
  const isId = typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber;
  return { jsonrpc: '2.0', id: isId ? id : null, error: rpcErrorOf(error) };
}
