import { unwatchFile, watchFile } from 'node:fs';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { builtInKinds, type Kinds } from '../workflow/definition/kinds.ts';
import type { Problem } from '../workflow/definition/problems.ts';
import { YamlFile } from '../workflow/definition/yaml-file.ts';
import type { Plugin } from '../workflow/plugins/define.ts';
import { pluginFiles } from '../workflow/plugins/plugin-files.ts';
import { pluginsIn } from './settings.ts';

/** Polling also sees a file that does not exist yet, and there are only a few. */
const POLL_MS = 300;

interface Loaded {
  version: string;
  /** Those of the last version that loaded. */
  kinds: Kinds | undefined;
  failure?: string;
}

/** A workspace's plug-ins. One that does not load is reported, and leaves its last good version in use. */
export class Plugins {
  /** A kind that has not changed stays the same object. */
  kinds = builtInKinds;
  problems: Problem[] = [];
  onKindsChanged: (() => void) | undefined;
  /** Those that a program passed in. */
  readonly given: readonly Plugin[];
  readonly #dir: string;
  #fixedKinds: Kinds | undefined;
  #loaded = new Map<string, Loaded>();
  #paths: string[] = [];
  #onChange: (() => void) | undefined;

  constructor(workspaceDir: string, given: readonly Plugin[] = []) {
    this.#dir = workspaceDir;
    this.given = given;
  }

  /** Follows `plugins` in this text of patchbay.yaml. Throws only for a plug-in that a program passed in. */
  async load(settings: string): Promise<void> {
    const file = new YamlFile('patchbay.yaml', settings);
    const names = pluginsIn(file.data);
    this.#fixedKinds ??= await this.#withGiven();
    let kinds = this.#fixedKinds;
    const loaded = new Map<string, Loaded>();
    const problems: Problem[] = [];
    const paths = new Set<string>();
    for (const [index, name] of names.entries()) {
      if (loaded.has(name)) continue;
      const { withKinds } = await import('../workflow/plugins/plugin-kinds.ts');
      const files = pluginFiles(name, this.#dir);
      for (const path of files.paths) paths.add(path);
      const plugin = await this.#loadOne(name, files.version);
      loaded.set(name, plugin);
      let { failure } = plugin;
      try {
        if (plugin.kinds) kinds = withKinds(kinds, plugin.kinds);
      } catch (error) {
        failure = messageOf(error);
      }
      if (failure)
        problems.push(file.problemAt('error', ['plugins', index], `The plug-in ${name} does not load.`, failure));
    }
    const hasChanged = changedNames(this.kinds, kinds).length > 0;
    this.kinds = kinds;
    this.problems = problems;
    this.#loaded = loaded;
    this.#follow([...paths], this.#onChange);
    if (hasChanged) this.onKindsChanged?.();
  }

  watch(onChange: () => void): void {
    this.#follow(this.#paths, onChange);
  }

  close(): void {
    this.#follow([], undefined);
  }

  async #loadOne(name: string, version: string): Promise<Loaded> {
    const before = this.#loaded.get(name);
    if (before?.version === version) return before;
    const { importPlugin } = await import('../workflow/plugins/import-plugin.ts');
    const { kindsOf } = await import('../workflow/plugins/plugin-kinds.ts');
    try {
      return { version, kinds: kindsOf(await importPlugin(name, this.#dir, version)) };
    } catch (error) {
      const note = before?.kinds ? ' Its last good version stays in use.' : '';
      return { version, kinds: before?.kinds, failure: messageOf(error) + note };
    }
  }

  async #withGiven(): Promise<Kinds> {
    if (this.given.length === 0) return builtInKinds;
    const { kindsOf, withKinds } = await import('../workflow/plugins/plugin-kinds.ts');
    return this.given.reduce<Kinds>((kinds, plugin, index) => {
      try {
        return withKinds(kinds, kindsOf(plugin));
      } catch (error) {
        throw new PatchbayError('invalid_definition', `plugins[${index}] does not load. ${messageOf(error)}`);
      }
    }, builtInKinds);
  }

  #follow(paths: string[], onChange: (() => void) | undefined): void {
    const before = this.#onChange ? this.#paths : [];
    for (const path of before) if (!paths.includes(path)) unwatchFile(path, this.#onChange);
    for (const path of paths)
      if (onChange && !before.includes(path)) watchFile(path, { interval: POLL_MS, persistent: false }, onChange);
    this.#paths = paths;
    this.#onChange = onChange;
  }
}

/** The names of the kinds that have come, gone or changed. */
export function changedNames(before: Kinds, now: Kinds): string[] {
  const was = [...before.steps, ...before.connections];
  const is = [...now.steps, ...now.connections];
  const changed = [...was, ...is].filter((kind) => was.includes(kind) !== is.includes(kind));
  return changed.map((kind) => ('name' in kind ? kind.name : kind.key));
}
