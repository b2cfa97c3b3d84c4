import { PatchbayError } from '../base/errors.ts';
import type { Store } from '../store/store.ts';
import { ANONYMOUS, type Identity } from './identity.ts';
import { Keys } from './keys.ts';

/** Turns a request's credential into an identity. */
export class Access {
  readonly keys: Keys;

  constructor(store: Store) {
    this.keys = new Keys(store);
  }

  /**
   * No header is the anonymous caller; a wrong one is refused, even where none is needed. The answer comes at once for
   * a credential that has been seen before, since this is on the path of every call.
   */
  authenticate(authorization: string | undefined): Identity | Promise<Identity> {
    if (!authorization) return ANONYMOUS;
    if (authorization.slice(0, 7).toLowerCase() !== 'bearer ')
      return refuse('Send the key as "Authorization: Bearer <key>".');
    const verified = this.keys.verify(authorization.slice(7).trim());
    if (!(verified instanceof Promise)) return verified;
    return verified.then(
      (identity) => identity ?? refuse('The key is unknown or revoked. Make one with "patchbay keys create <name>".'),
    );
  }
}

const refuse = (message: string): Promise<never> => Promise.reject(new PatchbayError('unauthorized', message));
