import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Identity } from '../../access/identity.ts';
import type { Allowance } from '../../base/byte-budget.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import type { OpenStreams } from './open-streams.ts';
import type { SessionPreferences } from './preferences.ts';
import type { Session, Sessions } from './sessions.ts';

/** What every request to an MCP address shares. */
export interface McpShared {
  runtime: Runtime;
  sessions: Sessions;
  preferences: SessionPreferences;
  streams: OpenStreams;
}

/** One HTTP request to an MCP address, from a caller who may reach it. */
export interface Exchange {
  shared: McpShared;
  request: IncomingMessage;
  response: ServerResponse;
  /** The server's id, or `undefined` for `/mcp`. */
  id: string | undefined;
  endpoint: Endpoint;
  identity: Identity;
  /** Held until the request has been handled and its reply has left. */
  allowance: Allowance;
}

export const headerOf = ({ request }: Exchange, name: string): string | undefined =>
  request.headers[name] as string | undefined;

export function sessionOf(exchange: Exchange): Session | undefined {
  const token = headerOf(exchange, 'mcp-session-id');
  return token ? exchange.shared.sessions.read(token) : undefined;
}

export const acceptsStream = ({ request }: Exchange): boolean =>
  /text\/event-stream/i.test(request.headers.accept ?? '');

/** A `tools/call` or `tools/list` that is valid beyond doubt. */
export interface DirectRequest {
  id: string | number;
  /** `undefined` for `tools/list`. */
  name: string | undefined;
  args: PlainObject;
  modern: boolean;
  client: ClientInfo;
  session: Session | undefined;
  meta: PlainObject;
}
