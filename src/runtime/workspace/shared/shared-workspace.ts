import { PatchbayError } from '../../../base/errors.ts';
import { type Bus, RESYNC } from '../../../store/backend.ts';
import { serverFileName } from '../../../workflow/definition/load-server.ts';
import type { Problem } from '../../../workflow/definition/problems.ts';
import type { Env } from '../../../workflow/definition/surroundings.ts';
import { layered } from '../env-file.ts';
import { conflict, type FolderWorkspace } from '../folder-workspace.ts';
import type { Workspace } from '../workspace.ts';
import {
  type Files,
  IMPORTS,
  importFileName,
  importOf,
  isLocalVariable,
  pick,
  SECRETS,
  SERVERS,
  SETTINGS,
  secretOf,
  serverOf,
} from './file-names.ts';
import { FILES_CHANGED, type SharedFiles } from './shared-files.ts';

const RETRY_MS = 500;

/** A workspace in the shared database. The folder only anchors relative paths, and may add variables from `.env`. */
export class SharedWorkspace implements Workspace {
  readonly dir: string;
  readonly #folder: FolderWorkspace;
  readonly #files: SharedFiles;
  readonly #bus: Bus;
  readonly #processEnv: NodeJS.ProcessEnv;
  #onChange: (() => void) | undefined;
  #retry: NodeJS.Timeout | undefined;

  constructor(folder: FolderWorkspace, files: SharedFiles, bus: Bus, processEnv: NodeJS.ProcessEnv) {
    this.dir = folder.dir;
    this.#folder = folder;
    this.#files = files;
    this.#bus = bus;
    this.#processEnv = processEnv;
  }

  async servers(): Promise<Map<string, string>> {
    return pick(await this.#read(SERVERS), serverOf);
  }

  writeServer(id: string, source: string | null, expected?: string | null): Promise<void> {
    const name = serverFileName(id);
    return this.#files.change((files) => {
      const current = files.get(name) ?? null;
      if (expected !== undefined && current !== expected) throw conflict(id, current, expected);
      return new Map([[name, source]]);
    }, name);
  }

  async imports(id?: string): Promise<Map<string, string>> {
    return pick(await this.#read(id === undefined ? IMPORTS : importFileName(id)), importOf);
  }

  writeImport(id: string, text: string | null): Promise<void> {
    return this.#files.change(() => new Map([[importFileName(id), text]]), importFileName(id));
  }

  async settings(): Promise<string> {
    return (await this.#read(SETTINGS)).get(SETTINGS) ?? '';
  }

  async env(): Promise<Env> {
    const stored = Object.fromEntries(pick(await this.#read(SECRETS), secretOf));
    return layered(this.#folder.secrets(), stored, this.#processEnv);
  }

  envProblems(): Problem[] {
    return this.#folder.envProblems();
  }

  async setSecrets(values: Record<string, string>): Promise<void> {
    for (const name of Object.keys(values)) {
      if (!isLocalVariable(name)) continue;
      throw new PatchbayError('invalid_request', `${name} cannot be stored. Set it in each replica's environment.`);
    }
    const changes = new Map(Object.entries(values).map(([name, value]) => [SECRETS + name, value || null]));
    await this.#files.change(() => changes, SECRETS);
  }

  async watch(onChange: () => void): Promise<void> {
    this.#onChange = onChange;
    for (const topic of [FILES_CHANGED, RESYNC]) this.#bus.subscribe(topic, () => this.#onChange?.());
  }

  async close(): Promise<void> {
    this.#onChange = undefined;
    clearTimeout(this.#retry);
  }

  /** A change is announced only once, so a read that fails is tried again. An outage ends with its own announcement. */
  async #read(prefix: string): Promise<Files> {
    try {
      return await this.#files.read(prefix);
    } catch (error) {
      clearTimeout(this.#retry);
      if (!this.#files.unreachable) this.#retry = setTimeout(() => this.#onChange?.(), RETRY_MS).unref();
      throw error;
    }
  }
}
