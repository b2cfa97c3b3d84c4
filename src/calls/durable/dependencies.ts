import type { Audit } from '../../access/audit.ts';
import type { Identity } from '../../access/identity.ts';
import type { Keyring } from '../../base/keyring.ts';
import type { Limits } from '../../base/limits.ts';
import type { Log } from '../../base/log.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Signer } from '../../base/signer.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { Store } from '../../store/store.ts';
import type { ToolCalls } from '../tool-calls.ts';

/** What durable runs need from the rest of Patchbay. */
export interface DurableDependencies {
  store: Store;
  catalog: Catalog;
  tools: Pick<ToolCalls, 'resume'>;
  limits: Limits;
  log: Log;
  audit: Audit;
  secrets: Secrets;
  /** Signs the handles and tokens that callers are given. */
  signer: Signer;
  /** Encrypts what is stored. */
  keyring: Keyring;
  /** For the link to the approvals inbox. */
  baseUrl(): string;
  /** The caller with today's rights, or `undefined` if its credential no longer works. */
  currentIdentity(identity: Identity): Promise<Identity | undefined>;
  /** Whether this server's file does not load here, while a plug-in does not either. */
  lacksPlugin(id: string): boolean;
  /** Loads a draft or an earlier version, without publishing it. */
  buildServer(id: string, source: string): Promise<LiveServer | undefined>;
}
