import type { Keyring } from '../../../base/keyring.ts';
import { Sealer } from '../../../base/sealer.ts';
import type { Db } from '../../../store/backend.ts';
import { listSharedFiles, replaceSharedFile } from '../../../store/shared-files.ts';
import type { Store } from '../../../store/store.ts';
import { withVariables } from '../env-file.ts';
import { type Files, secretOf } from './file-names.ts';

export const FILES_CHANGED = 'workspace-changed';

/** The files and secrets in the shared database. Secrets are encrypted there, and plain to the users of this class. */
export class SharedFiles {
  readonly #store: Store;
  readonly #sealer: Sealer;

  constructor(store: Store, keyring: Keyring) {
    this.#store = store;
    this.#sealer = new Sealer(keyring, 'shared secrets');
  }

  get unreachable(): boolean {
    return !!this.#store.backend.outage();
  }

  /** Those whose names start with `prefix`, in order. */
  async read(prefix = '', db: Db = this.#store.db): Promise<Files> {
    const files: Files = new Map();
    for (const { name, content } of await listSharedFiles(db, prefix))
      files.set(name, secretOf(name) === undefined ? JSON.parse(content) : await this.#sealer.open<string>(content));
    return files;
  }

  /**
   * Makes the changes that `plan` gives for the present files (`null` removes one), all or none, while nobody else
   * makes any. Then tells every replica.
   */
  async change(plan: (current: Files) => Map<string, string | null>, prefix = ''): Promise<void> {
    await this.#store.backend.exclusively(async (transaction) => {
      for (const [name, text] of plan(await this.read(prefix, transaction)))
        await replaceSharedFile(transaction, name, text === null ? null : await this.#encode(name, text));
    });
    await this.#store.bus.publish(FILES_CHANGED);
  }

  async #encode(name: string, text: string): Promise<string> {
    const variable = secretOf(name);
    // As JSON, any text comes back exactly, even one with a NUL.
    if (variable === undefined) return JSON.stringify(text);
    // Refuses a secret that `pull` and `backup` could not write to a .env file.
    withVariables('', { [variable]: text });
    return this.#sealer.seal(text);
  }
}
