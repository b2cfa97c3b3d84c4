import { hash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Keyring } from '../../../base/keyring.ts';
import { openStateDir, stateDirOf } from '../state-dir.ts';

/** What each file held when a folder and one shared database last agreed on it. Only digests are kept. */
export class SyncState {
  readonly #dir: string;
  readonly #file: string;
  readonly #keyring: Keyring;
  readonly #digests: Map<string, string>;

  constructor(dir: string, storeId: string, keyring: Keyring) {
    this.#dir = dir;
    this.#file = join(stateDirOf(dir), `sync-${storeId}.json`);
    this.#keyring = keyring;
    this.#digests = new Map(existsSync(this.#file) ? JSON.parse(readFileSync(this.#file, 'utf8')) : []);
  }

  /** `undefined` stands for no file. */
  changed(name: string, text: string | undefined): boolean {
    if (text === undefined) return this.#digests.has(name);
    return !this.#keyring.secrets.some((secret) => this.#digests.get(name) === this.#digest(text, secret));
  }

  agree(name: string, text: string | undefined): void {
    if (text === undefined) this.#digests.delete(name);
    else this.#digests.set(name, this.#digest(text));
  }

  get names(): string[] {
    return [...this.#digests.keys()];
  }

  save(): void {
    openStateDir(this.#dir);
    writeFileSync(`${this.#file}.tmp`, JSON.stringify([...this.#digests]));
    renameSync(`${this.#file}.tmp`, this.#file);
  }

  /** Keyed, so that a weak password cannot be guessed from its digest. */
  #digest(text: string, secret = this.#keyring.current): string {
    return hash('sha256', `${secret}\n${text}`);
  }
}
