import { LRUCache } from 'lru-cache';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import { META } from './protocol.ts';

/**
 * A client describes itself the same way in every request. The SDK judges a description once, and the direct route
 * trusts it from then on, so the protocol's rules for it are not written a second time here.
 */
export class VettedEnvelopes {
  readonly #accepted = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_value, key) => key.length });

  add(envelope: PlainObject): void {
    this.#accepted.set(keyOf(envelope), true);
  }

  has(envelope: PlainObject): boolean {
    return isMinimal(envelope) || this.#accepted.get(keyOf(envelope)) === true;
  }
}

const keyOf = (envelope: PlainObject): string =>
  JSON.stringify({ capabilities: envelope[META.capabilities], client: envelope[META.clientInfo] });

function isMinimal(envelope: PlainObject): boolean {
  const capabilities = envelope[META.capabilities];
  const client = envelope[META.clientInfo];
  if (!isPlainObject(capabilities) || Object.keys(capabilities).length > 0) return false;
  if (client === undefined) return true;
  return (
    isPlainObject(client) &&
    typeof client.name === 'string' &&
    typeof client.version === 'string' &&
    Object.keys(client).length === 2
  );
}
