import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import { serverFileName } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import { EXAMPLE_FILE, ignoreSecrets, layered, parseEnvFile, withNames, withVariables } from './env-file.ts';
import { scanEnvFile } from './env-syntax.ts';
import { readText, readYamlText } from './read-text.ts';
import { IMPORTS, importFileName, importOf } from './shared/file-names.ts';
import type { Workspace } from './workspace.ts';

const WATCHED = new Set(['', 'servers', 'patchbay.yaml']);
/** Editors save in several moves; this lets them finish. */
const SETTLE_MS = 40;

/** A workspace on disk. Its files are few and small, so they are read and written synchronously, without races. */
export class FolderWorkspace implements Workspace {
  readonly dir: string;
  readonly #processEnv: NodeJS.ProcessEnv;
  /** From `dir`. */
  readonly #envFile: string;
  #envText = '';
  #stopWatching: (() => Promise<void>) | undefined;

  constructor(dir: string, processEnv: NodeJS.ProcessEnv) {
    this.dir = resolve(dir);
    this.#processEnv = processEnv;
    this.#envFile = relative(this.dir, resolve(this.dir, processEnv.PATCHBAY_ENV_FILE || '.env'));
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

  async imports(only?: string): Promise<Map<string, string>> {
    const folder = join(this.dir, IMPORTS);
    const ids = (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => importOf(IMPORTS + name) ?? []);
    const wanted = ids.filter((id) => SERVER_ID.test(id) && id === (only ?? id));
    return new Map(wanted.map((id) => [id, this.#read(importFileName(id)) ?? '']));
  }

  async writeImport(id: string, text: string | null): Promise<void> {
    if (text === null) rmSync(join(this.dir, importFileName(id)), { force: true });
    else this.#write(importFileName(id), text, 0o644);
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
    const text = this.#read(this.#envFile);
    if (text === null && this.#processEnv.PATCHBAY_ENV_FILE) {
      const cause = `There is no file ${resolve(this.dir, this.#envFile)}.`;
      throw new PatchbayError('invalid_definition', `${cause} Create it, or correct --env or PATCHBAY_ENV_FILE.`);
    }
    this.#envText = text ?? '';
    return parseEnvFile(this.#envText);
  }

  /** In a checkout that has no secrets, as in CI: the variables that `.env.example` says are set elsewhere. */
  variablesSetElsewhere(): string[] {
    return this.#read(this.#envFile) === null ? Object.keys(parseEnvFile(this.#read(EXAMPLE_FILE) ?? '')) : [];
  }

  envProblems(): Problem[] {
    return scanEnvFile(this.#envText).problems.map((problem) => ({ ...problem, file: this.#envFile }));
  }

  async setSecrets(values: Record<string, string>): Promise<void> {
    const before = this.#read(this.#envFile);
    const example = withNames(this.#read(EXAMPLE_FILE) ?? '', Object.keys(values));
    const text = withVariables(before ?? '', values);
    if (before === null || this.#envFile !== '.env') ignoreSecrets(this.dir, this.#envFile);
    this.#write(EXAMPLE_FILE, example, 0o644);
    this.#write(this.#envFile, text, 0o600);
  }

  async watch(onChange: () => void): Promise<void> {
    const { watch } = await import('chokidar');
    const envFile = resolve(this.dir, this.#envFile);
    const ignored = (path: string): boolean =>
      path !== envFile && path !== dirname(envFile) && !WATCHED.has(relative(this.dir, path).split(sep)[0] ?? '');
    const watcher = watch([...new Set([this.dir, dirname(envFile)])], { depth: 1, ignoreInitial: true, ignored });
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
      return readText(resolve(this.dir, name));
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
    const path = resolve(this.dir, name);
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
