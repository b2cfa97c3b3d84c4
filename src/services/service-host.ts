import type { FetchLike } from '@modelcontextprotocol/client';
import type { Keyring } from '../base/keyring.ts';
import type { Limits } from '../base/limits.ts';
import type { Log } from '../base/log.ts';
import type { Secrets } from '../base/secrets.ts';
import type { Store } from '../store/store.ts';

/** What a hosted service needs of its workspace. */
export interface ServiceHost {
  readonly workspace: { readonly dir: string };
  readonly store: Store;
  /** The workspace's own secret, under which OAuth grants are sealed. */
  readonly keyring: Keyring;
  readonly secrets: Secrets;
  readonly limits: Limits;
  readonly log: Log;
  /** For one caller's instance of a remote service: sends its requests in place of the service's own sign-in. */
  ownFetch?(): Promise<FetchLike>;
}
