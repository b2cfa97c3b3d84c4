import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { serverFileName } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import { ignoreSecrets, layered, parseEnvFile, withVariables } from './env-file.ts';
import { scanEnvFile } from './env-syntax.ts';
import { readText, readYamlText } from './read-text.ts';
import type { Workspace } from './workspace.ts';

const WATCHED = new Set(['', 'servers', '.env', 'patchbay.yaml']);
/** Editors save in several moves; this lets them finish. */
const SETTLE_MS = 40;

/** A workspace on disk. Its files are few and small, so they are read and written synchronously, without races. */
export class FolderWorkspace implements Workspace {
  readonly dir: string;
  readonly #processEnv: NodeJS.ProcessEnv;
  #envText = '';
  #stopWatching: (() => Promise<void>) | undefined;

  constructor(dir: string, processEnv: NodeJS.ProcessEnv) {
    this.dir = resolve(dir);
    this.#processEnv = processEnv;
  }

  async servers(): Promise<Map<string, string>> {
    const folder = join(this.dir, 'servers');
    // A .yml file keeps its ending in its id, and so is reported instead of being passed over.
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[^.].*\.ya?ml$/.test(name)) : [];
    const servers = new Map<string, string>();
    for (const name of names.sort()) {
      const source = readYamlText(join(folder, name));
      if (source !== null) servers.set(name.replace(/\.yaml$/, ''), source);
    }
    return servers;
  }

  async writeServer(id: string, source: string | null, expected?: string | null): Promise<void> {
    const name = serverFileName(id);
    const current = readYamlText(join(this.dir, name));
    if (expected !== undefined && current !== expected) throw conflict(id, current, expected);
    // What could not be read has no copy anywhere, so it is left as it is.
    if (source !== null) this.#read(name);
    if (source === null) rmSync(join(this.dir, name), { force: true });
    else this.#write(name, source, 0o644);
  }

  async settings(): Promise<string> {
    return this.#read('patchbay.yaml') ?? '';
  }

  writeSettings(source: string | null): void {
    if (source === null) rmSync(join(this.dir, 'patchbay.yaml'), { force: true });
    else this.#write('patchbay.yaml', source, 0o644);
  }

  async env(): Promise<Env> {
    return layered(this.secrets(), this.#processEnv);
  }

  /** What `.env` holds. */
  secrets(): Record<string, string> {
    this.#envText = this.#read('.env') ?? '';
    return parseEnvFile(this.#envText);
  }

  envProblems(): Problem[] {
    return scanEnvFile(this.#envText).problems;
  }

  async setSecrets(values: Record<string, string>): Promise<void> {
    const before = this.#read('.env');
    this.#write('.env', withVariables(before ?? '', values), 0o600);
    if (before === null) ignoreSecrets(this.dir);
  }

  async watch(onChange: () => void): Promise<void> {
    const { watch } = await import('chokidar');
    const ignored = (path: string): boolean => !WATCHED.has(relative(this.dir, path).split(sep)[0] ?? '');
    const watcher = watch(this.dir, { depth: 1, ignoreInitial: true, ignored });
    let timer: NodeJS.Timeout | undefined;
    const settle = (): void => {
      clearTimeout(timer);
      timer = setTimeout(onChange, SETTLE_MS);
    };
    // The watcher drops a change that closely follows another, but its raw events are complete.
    watcher.on('all', settle).on('raw', settle).on('error', settle);
    this.#stopWatching = () => {
      clearTimeout(timer);
      return watcher.close();
    };
    await new Promise<void>((ready) => watcher.once('ready', ready));
  }

  async close(): Promise<void> {
    await this.#stopWatching?.();
  }

  #read(name: string): string | null {
    try {
      return readText(join(this.dir, name));
    } catch (error) {
      if (Object(error).code === 'ENOENT') return null;
      throw new PatchbayError(
        'invalid_definition',
        `${name} cannot be read: ${messageOf(error)}. Check the file and its permissions.`,
      );
    }
  }

  /** Written beside the file and then renamed, so that a full disk or a crash leaves the old text whole. */
  #write(name: string, text: string, newFileMode: number): void {
    const path = join(this.dir, name);
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    const file = mode === undefined ? path : realpathSync(path);
    const temporary = join(dirname(file), `.${basename(file)}.${process.pid}.tmp`);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(temporary, text, { mode: mode ?? newFileMode });
      renameSync(temporary, file);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw new PatchbayError(
        'store_unavailable',
        `${name} was not changed: ${messageOf(error)}. Check the disk's space and permissions.`,
      );
    }
  }
}

export function conflict(id: string, current: string | null, expected: string | null): PatchbayError {
  const name = serverFileName(id);
  const message =
    expected === null
      ? `${name} already exists. Choose another id.`
      : `${name} has changed since it was read. Look at the change, then save again.`;
  return new PatchbayError('conflict', message, { details: { current } });
}
