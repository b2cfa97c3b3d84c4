import { hash, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { parseJson, writeJson } from '../../base/exact-json.ts';
import { InFlight } from '../../base/in-flight.ts';
import type { Signer } from '../../base/signer.ts';
import type { Backend, Bus } from '../../store/backend.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import type { Capabilities } from '../../workflow/engine/client-requests.ts';

/** What a legacy client negotiated. It travels in its signed `Mcp-Session-Id`, so any process can serve that client. */
export interface Session {
  id: string;
  client: ClientInfo;
  capabilities?: Capabilities;
  issuedAt: number;
}

const OWNER_LENGTH = 12;
const LONGEST_PLAIN_ID = 100;

/** A session's id starts with a hash of whose it is, so that what is stored for each caller can be bounded. */
export const ownerOf = (sessionId: string): string => sessionId.slice(0, OWNER_LENGTH);

const ENDED = 'mcp-session-ended';
const ANSWERED = 'mcp-request-answered';
const CANCELLED = 'mcp-request-cancelled';

/** Legacy sessions. Nothing is kept for one but bounded caches and its requests in flight. */
export class Sessions {
  readonly #signer: Signer;
  readonly #bus: Bus;
  readonly #backend: Backend;
  readonly #verified = new LRUCache<string, Session>({ max: 2000 });
  readonly #ended = new LRUCache<string, true>({ max: 10_000 });
  readonly #inFlight = new InFlight<string, () => void>();
  readonly #asked = new Map<string, (response: object) => void>();

  constructor(signer: Signer, backend: Backend) {
    const { bus } = backend;
    this.#backend = backend;
    this.#signer = signer;
    this.#bus = bus;
    bus.subscribe<string>(ENDED, (id) => this.#ended.set(id, true));
    bus.subscribe<string>(CANCELLED, (key) => this.#inFlight.get(key)?.());
    bus.subscribe<{ key: string; json: string }>(ANSWERED, ({ key, json }) => this.#asked.get(key)?.(parseJson(json)));
  }

  issue({ caller }: Identity, client: ClientInfo, capabilities?: Capabilities): { id: string; token: string } {
    const id = hash('sha256', caller.id).slice(0, OWNER_LENGTH) + randomBytes(12).toString('base64url');
    const session: Session = { id, client, capabilities, issuedAt: Date.now() };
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

  end(id: string): Promise<void> {
    return this.#bus.publish(ENDED, id);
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

  /** Starts the id of a request of ours. It names this process, which is the one that waits for the response. */
  newIdPrefix(): string {
    return `${this.#backend.processTag}:${randomBytes(9).toString('base64url')}:`;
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
    else if (await this.#isAwaitedElsewhere(response.id))
      await this.#bus.publish(ANSWERED, { key, json: writeJson(response) });
  }

  async cancel(session: Session, requestId: unknown): Promise<void> {
    const key = keyOf(session, requestId);
    const local = this.#inFlight.get(key);
    if (local) local();
    else await this.#bus.publish(CANCELLED, key);
  }

  /** The bus stores what it carries, so a response that nobody can be waiting for is not put on it. */
  async #isAwaitedElsewhere(requestId: unknown): Promise<boolean> {
    const asker = typeof requestId === 'string' && /^(.{1,100}):[\w-]+:\d+$/.exec(requestId)?.[1];
    return !!asker && asker !== this.#backend.processTag && this.#backend.isAlive(asker);
  }
}

/** A client chooses its ids, so a long one is hashed. */
function keyOf({ id }: Session, requestId: unknown): string {
  const json = typeof requestId === 'number' ? String(requestId) : writeJson(requestId);
  return `${id}#${json.length > LONGEST_PLAIN_ID ? hash('sha256', json) : json}`;
}
