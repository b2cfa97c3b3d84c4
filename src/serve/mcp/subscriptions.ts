import type { Identity } from '../../access/identity.ts';
import { Allowance } from '../../base/byte-budget.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import { Shares } from '../../base/in-flight.ts';
import { RESOURCE_TOPIC } from '../../catalog/topics.ts';
import type { Runtime } from '../../runtime/runtime.ts';

export const MOST_SUBSCRIPTIONS = 1000;
export const LONGEST_URI = 2048;
const MOST_IN_PROCESS = 100_000;
const SUBSCRIPTION_BYTES = 500;

const inProcess = new Shares();

export interface Subscriber {
  runtime: Runtime;
  /** The server's id, or `undefined` for `/mcp`. */
  id: string | undefined;
  identity: Identity;
}

export const resourceUpdated = (uri: string) => ({
  jsonrpc: '2.0' as const,
  method: 'notifications/resources/updated',
  params: { uri },
});

export const tooManySubscriptions = (): PatchbayError =>
  new PatchbayError(
    'limit_exceeded',
    `A client can subscribe to ${MOST_SUBSCRIPTIONS} resources. Unsubscribe from some.`,
  );

export const uriTooLong = (): PatchbayError =>
  new PatchbayError('invalid_arguments', `A subscription's URI can have ${LONGEST_URI} characters.`);

/** The resources that a `subscriptions/listen` names. The SDK refuses a malformed one. */
export function listenedTo({ params }: { params?: unknown }): string[] {
  const uris =
    isPlainObject(params) && isPlainObject(params.notifications) && params.notifications.resourceSubscriptions;
  if (!Array.isArray(uris)) return [];
  if (uris.length > MOST_SUBSCRIPTIONS) throw tooManySubscriptions();
  if (uris.some((uri) => uri?.length > LONGEST_URI)) throw uriTooLong();
  return uris.filter((uri) => typeof uri === 'string');
}

/** Where a resource comes from, if this caller may read it. */
export async function originOf({ runtime, id, identity }: Subscriber, uri: string) {
  const endpoint = runtime.catalog.endpoint(id);
  await endpoint?.ready();
  for (const source of endpoint?.resources(identity) ?? []) {
    if (await source.match(uri))
      return { source, provider: endpoint?.server?.providers.find(({ resources }) => resources.includes(source)) };
  }
  return undefined;
}

/** The resources that one open stream is told about. Rights are asked at each change, since they may change too. */
export class Subscriptions {
  readonly #subscriber: Subscriber;
  /** Each with the function that stops its provider watching it. */
  readonly #watched = new Map<string, Promise<(() => void) | undefined>>();
  readonly #stops: (() => void)[];
  readonly #notify: (uri: string) => void;
  #allowance: Allowance | undefined;

  constructor(subscriber: Subscriber, notify: (uri: string) => void) {
    const { runtime, id } = subscriber;
    const { catalog, store } = runtime;
    this.#subscriber = subscriber;
    this.#notify = notify;
    const onUpdate = (server: string, uri: string): void => void (server === id && this.#changed(uri));
    catalog.events.on('resourceUpdated', onUpdate);
    this.#stops = [
      () => catalog.events.off('resourceUpdated', onUpdate),
      store.bus.subscribe<{ id: string; uri: string }>(RESOURCE_TOPIC, (changed) => onUpdate(changed.id, changed.uri)),
      // A new version of the server has new providers.
      catalog.watch(id, () => {
        for (const uri of [...this.#watched.keys()]) this.#watch(uri);
      }),
    ];
  }

  get uris(): string[] {
    return [...this.#watched.keys()];
  }

  /** Resolves once the providers have been asked to watch. */
  async set(uris: readonly string[]): Promise<void> {
    const wanted = new Set(this.#stops.length > 0 ? uris : []);
    this.#makeRoomFor(wanted);
    for (const [uri, watching] of this.#watched) {
      if (wanted.has(uri)) continue;
      this.#watched.delete(uri);
      void watching.then((stop) => stop?.());
    }
    for (const uri of wanted) if (!this.#watched.has(uri)) this.#watch(uri);
    await Promise.all(this.#watched.values());
  }

  close(): void {
    for (const stop of this.#stops.splice(0)) stop();
    void this.set([]);
  }

  /** Throws, with nothing changed, past the caller's share of subscriptions or of memory. */
  #makeRoomFor(wanted: Set<string>): void {
    const { runtime, identity } = this.#subscriber;
    const caller = identity.caller.id;
    const added = wanted.size - this.#watched.size;
    if (added > 0 && !inProcess.take(caller, added, MOST_IN_PROCESS)) {
      const cause = `This caller's clients subscribe to ${inProcess.heldBy(caller)} resources, which is its share.`;
      throw new PatchbayError('overloaded', `${cause} Unsubscribe from some.`, { retryAfterMs: 5000 });
    }
    const allowance = Allowance.open(runtime.limits, caller);
    try {
      if (wanted.size > 0)
        allowance.reserve([...wanted].reduce((sum, uri) => sum + uri.length * 2 + SUBSCRIPTION_BYTES, 0));
    } catch (error) {
      if (added > 0) inProcess.giveBack(caller, added);
      throw error;
    }
    if (added < 0) inProcess.giveBack(caller, -added);
    this.#allowance?.release();
    this.#allowance = allowance;
  }

  #changed(uri: string): void {
    if (!this.#watched.has(uri)) return;
    originOf(this.#subscriber, uri).then(
      (origin) => origin && this.#notify(uri),
      () => {},
    );
  }

  #watch(uri: string): void {
    const before = this.#watched.get(uri);
    const watching = originOf(this.#subscriber, uri).then(
      (origin) => origin?.source.watch?.(uri, () => this.#changed(uri)) ?? origin?.provider?.watchResource?.(uri),
      () => undefined,
    );
    this.#watched.set(uri, watching);
    void watching.then(async () => (await before)?.());
  }
}
