import { type JSONRPCMessage, type JSONRPCRequest, parseJSONRPCMessage } from '@modelcontextprotocol/server';
import { type Allowance, REQUEST_BYTES } from '../../base/byte-budget.ts';
import { PatchbayError } from '../../base/errors.ts';
import { forSdk, messagesOf } from './sdk-messages.ts';

/** A message as the SDK gets it, and as it came. */
export interface Incoming {
  message: JSONRPCMessage;
  raw: unknown;
}

/** A request as it came, with what it holds of the budget. The SDK hands on only the parts that it knows. */
export interface Received {
  raw: unknown;
  allowance: Allowance;
}

/** Counts an answer that no run has made, such as a list, while it waits for its client. */
export function countedAgainstBudget<Result>(result: Result, received: Received | undefined): Result {
  received?.allowance.part().cover(result);
  return result;
}

export const isRequest = (message: JSONRPCMessage): message is JSONRPCRequest => 'method' in message && 'id' in message;

export const cancelledBy = (message: JSONRPCMessage): unknown =>
  'method' in message && message.method === 'notifications/cancelled' ? message.params?.requestId : undefined;

/** Refuses a body that is neither a message nor a batch of them. */
export function readMessages(body: unknown, allowance: Allowance): Incoming[] {
  const incoming = messagesOf(body).map((raw) => ({ message: asMessage(forSdk(raw)), raw }));
  const ids = incoming.flatMap(({ message }) => (isRequest(message) ? [message.id] : []));
  if (new Set(ids).size < ids.length)
    throw new PatchbayError('invalid_request', 'Each request in a batch needs an id of its own.');
  allowance.reserve(ids.length * REQUEST_BYTES);
  return incoming;
}

function asMessage(value: unknown): JSONRPCMessage {
  try {
    return parseJSONRPCMessage(value);
  } catch {
    throw new PatchbayError(
      'invalid_request',
      'This is not a JSON-RPC 2.0 message: it needs "jsonrpc", and a "method" or a "result".',
    );
  }
}

/** The requests of one client that await an answer, by the id that the SDK knows. Each keeps its allowance until then. */
export class Unanswered {
  readonly #requests = new Map<unknown, Received & { message: JSONRPCRequest }>();

  get size(): number {
    return this.#requests.size;
  }

  get messages(): JSONRPCRequest[] {
    return [...this.#requests.values()].map(({ message }) => message);
  }

  readonly get = (id: unknown): Received | undefined => this.#requests.get(id);

  /** An id that is in use would get another request's arguments, or its answer. */
  assertNew(incoming: Incoming[]): void {
    if (incoming.some(({ message }) => isRequest(message) && this.#requests.has(message.id)))
      throw new PatchbayError('invalid_request', 'A request with this id is still being answered. Use a new id.');
  }

  add({ message, raw }: Incoming, allowance: Allowance): void {
    if (isRequest(message)) this.#requests.set(message.id, { message, raw, allowance: allowance.retain() });
  }

  /** Frees the id at once. Call what it returns when the answer has left. */
  settle(id: unknown): () => void {
    const settled = this.#requests.get(id);
    this.#requests.delete(id);
    return () => settled?.allowance.release();
  }

  clear(): void {
    for (const id of this.#requests.keys()) this.settle(id)();
  }
}
