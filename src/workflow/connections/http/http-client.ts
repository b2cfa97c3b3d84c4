import type { Allowance } from '../../../base/byte-budget.ts';
import type { Cancellation } from '../../../base/cancellation.ts';
import type { StepContext } from '../../engine/step-context.ts';
import type { OpenConnection } from '../connection.ts';

/** Names are in lower case. */
export type HeaderMap = Record<string, string>;

export interface HttpRequest {
  method: string;
  /** Scheme, host and port. */
  origin: string;
  /** The encoded path and query. */
  target: string;
  headers: HeaderMap;
  body: string | Buffer | undefined;
}

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  /** Decompressed. */
  bytes: Buffer;
  /** The request that this answers, which a redirect may have changed. */
  request: HttpRequest;
  redirected: boolean;
}

export interface SendOptions {
  cancellation: Cancellation;
  /** `limits.reply`. */
  mostBytes: number;
  /** Charged with the reply's bytes as they are decompressed. */
  allowance?: Allowance;
  /** Names the request in messages, without its query or anything from the connection's address. */
  label: string;
  /** The request may change something, so losing its reply leaves the outcome unknown. */
  writes: boolean;
  /** `refuse`: no hop may reach a private address. `stay`: a redirect may not lead from a public address to one. */
  privateAddresses: 'allow' | 'refuse' | 'stay';
  /** The step that sends it, whose caller's credential a personal connection uses. */
  step?: StepContext;
  /** A redirect with such a status is the reply, and is not followed. */
  isExpected(status: number): boolean;
}

export interface HttpSender {
  /** Follows redirects and reads the whole reply, whatever its status. */
  send(request: HttpRequest, options: SendOptions): Promise<HttpReply>;
}

/** An API at one origin, with its credentials. */
export interface HttpClient extends OpenConnection, HttpSender {
  readonly origin: string;
  /** The path of the connection's address, as written. */
  readonly basePath: string;
  /** Something under `auth` is empty, and so is not sent. */
  readonly lacksCredential: boolean;
}

declare module '../connection.ts' {
  interface ConnectionTypes {
    http: HttpClient;
  }
}
