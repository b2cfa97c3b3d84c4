import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { InFlight } from '../base/in-flight.ts';
import type { Signer } from '../base/signer.ts';
import type { Capabilities } from '../engine/client-requests.ts';
import type { Bus } from '../store/backend.ts';
import type { ClientInfo } from '../store/run-record.ts';

/** What a legacy client negotiated. It travels in its signed `Mcp-Session-Id`, so any process can serve that client. */
export interface Session {
  id: string;
  client: ClientInfo;
  capabilities?: Capabilities;
  issuedAt: number;
}

const ENDED = 'mcp-session-ended';
const ANSWERED = 'mcp-request-answered';
const CANCELLED = 'mcp-request-cancelled';

/** Legacy sessions. Nothing is kept for one but bounded caches and its requests in flight. */
export class Sessions {
  readonly #signer: Signer;
  readonly #bus: Bus;
  readonly #verified = new LRUCache<string, Session>({ max: 2000 });
  readonly #ended = new LRUCache<string, true>({ max: 10_000 });
  readonly #inFlight = new InFlight<string, () => void>();
  readonly #asked = new Map<string, (response: object) => void>();

  constructor(signer: Signer, bus: Bus) {
    this.#signer = signer;
    this.#bus = bus;
    bus.subscribe<string>(ENDED, (id) => this.#ended.set(id, true));
    bus.subscribe<string>(CANCELLED, (key) => this.#inFlight.get(key)?.());
    bus.subscribe<{ key: string; response: object }>(ANSWERED, ({ key, response }) => this.#asked.get(key)?.(response));
  }

  issue(client: ClientInfo, capabilities?: Capabilities): { id: string; token: string } {
    const session: Session = { id: randomBytes(12).toString('base64url'), client, capabilities, issuedAt: Date.now() };
    return { id: session.id, token: this.#signer.sign('session', session) };
  }

  /** The 404 tells a client to initialise again. */
  read(token: string): Session {
    let session = this.#verified.get(token);
    if (!session) {
      session = this.#signer.verify<Session>('session', token);
      if (session) this.#verified.set(token, session);
    }
    if (session && !this.#ended.has(session.id)) return session;
    throw new PatchbayError('not_found', 'Session not found: it has ended or was not issued here. Initialise again.');
  }

  end(session: Session): Promise<void> {
    return this.#bus.publish(ENDED, session.id);
  }

  onEnd(session: Session, listener: () => void): () => void {
    return this.#bus.subscribe<string>(ENDED, (id) => id === session.id && listener());
  }

  /** Lets a later `notifications/cancelled` reach this request. Returns the function to call when it is over. */
  track(session: Session, requestId: unknown, cancel: () => void): () => void {
    const key = keyOf(session, requestId);
    this.#inFlight.set(key, cancel);
    return () => this.#inFlight.delete(key);
  }

  /** Lets the client's response to a request of ours reach this process. Returns the function that stops waiting. */
  expect(session: Session, identity: Identity, requestId: string, receive: (response: object) => void): () => void {
    const key = identity.caller.id + keyOf(session, requestId);
    this.#asked.set(key, receive);
    return () => this.#asked.delete(key);
  }

  async respond(session: Session, identity: Identity, response: { id?: unknown }): Promise<void> {
    const key = identity.caller.id + keyOf(session, response.id);
    const local = this.#asked.get(key);
    if (local) local(response);
    else await this.#bus.publish(ANSWERED, { key, response });
  }

  async cancel(session: Session, requestId: unknown): Promise<void> {
    const key = keyOf(session, requestId);
    const local = this.#inFlight.get(key);
    if (local) local();
    else await this.#bus.publish(CANCELLED, key);
  }
}

const keyOf = ({ id }: Session, requestId: unknown): string =>
  `${id}${typeof requestId === 'number' ? '#' : ':'}${requestId}`;
