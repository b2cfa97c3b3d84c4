import { noteDeletions, prepareReplacement, takeId } from '../access/reused-ids.ts';
import { splitReference } from '../base/glob.ts';
import { valueAt } from '../base/value-paths.ts';
import { Composition } from '../catalog/composition.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import { referenceProblems } from '../catalog/references.ts';
import { markOtherVersionsRemoved } from '../store/server-history.ts';
import { disabledCopy, saysDisabled } from '../workflow/definition/disabled.ts';
import type { Kinds } from '../workflow/definition/kinds.ts';
import { type ServerDefinition, serverFileName } from '../workflow/definition/load-server.ts';
import { formatProblem, isError, type Problem } from '../workflow/definition/problems.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { YamlFile } from '../workflow/definition/yaml-file.ts';
import { type Built, buildServer } from './build-server.ts';
import { changedNames } from './plugins.ts';
import type { Runtime } from './runtime.ts';
import { isAnotherServer } from './upstreams.ts';

/** A server file as it was last read, whether or not it loads. */
export interface ServerFile {
  source: string;
  problems: Problem[];
}

/** What a server is built from, besides its text. */
interface Inputs {
  env: Env;
  kinds: Kinds;
}

interface ReadFile extends ServerFile {
  built: Built;
  inputs: Inputs;
}

/** Makes the catalogue match the workspace's files. A file that does not load leaves its last good version serving. */
export class Reloader {
  #files = new Map<string, ReadFile>();
  readonly #builtWith = new WeakMap<LiveServer, Inputs>();
  #workspaceWarnings = '';
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get files(): ReadonlyMap<string, ServerFile> {
    return this.#files;
  }

  /** `known` is a text that has been built already, with who saved it. Calls must not overlap. */
  async reload(known?: { id: string; source: string; built: Built; author?: string }): Promise<void> {
    const { workspace, catalog, store, env, plugins, log } = this.#runtime;
    const inputs = { env, kinds: plugins.kinds };
    const files = new Map<string, ReadFile>();
    for (const [id, source] of await workspace.servers()) {
      const before = this.#files.get(id);
      let built = known?.id === id && known.source === source ? known.built : undefined;
      if (before?.source === source && !isOutdated(source, before.built.server, before.inputs, inputs))
        built = before.built;
      built ??= await buildServer(this.#runtime, id, source);
      files.set(id, { source, built, inputs, problems: built.problems });
    }
    const next = await this.#choose(files);
    const changes = new Map<string, LiveServer | undefined>();
    for (const [id, server] of catalog.servers) if (server.definition && !next.has(id)) changes.set(id, undefined);
    for (const [id, server] of next) {
      if (!server.definition || server === catalog.servers.get(id)) continue;
      if (!catalog.servers.has(id))
        for (const note of await takeId(store, id, server.definition.source)) log.warn(note);
      if (server.version === null) await this.#endAccessIfReplaced(id, server.definition);
      server.version ??= await store.versions.store(
        id,
        server.definition.source,
        known?.id === id ? known.author : undefined,
      );
      this.#builtWith.set(server, inputs);
      changes.set(id, server);
    }
    await noteDeletions(store, [...files.keys()]);
    this.#log(files, changes, next);
    this.#files = files;
    catalog.update(changes);
  }

  /** The problems that a file would have if it were saved now. */
  problemsOf({ server, problems }: Built): Problem[] {
    if (!server) return problems;
    const servers = new Map([...this.#runtime.catalog.servers, [server.id, server]]);
    return [...problems, ...this.#nameTaken(server), ...referenceProblems(server, servers, new Composition(servers))];
  }

  /** A file may have been overwritten, or deleted and written again, with no process there to see it go. */
  async #endAccessIfReplaced(id: string, { source, file }: ServerDefinition): Promise<void> {
    const { catalog, store, env, plugins, log } = this.#runtime;
    const last = await store.versions.lastGood(id);
    if (!last || last.source === source) return;
    // The stored text may be a later one, if this replica lags.
    const before = catalog.servers.get(id)?.definition?.file ?? new YamlFile('', last.source);
    if (!isAnotherServer(before.data, file.data, env, plugins.kinds)) return;
    for (const what of await prepareReplacement(store, id)) log.warn(`"${id}" is now another server, so ${what}.`);
    await markOtherVersionsRemoved(store.db, id, source);
  }

  /** Files may name each other, so they are judged together, and again each time that one falls back. */
  async #choose(files: Map<string, ReadFile>): Promise<Map<string, LiveServer>> {
    const next = new Map([...this.#runtime.catalog.servers].filter(([, server]) => !server.definition));
    const fallBack = async (id: string, file: ReadFile): Promise<void> => {
      const lastGood = await this.#lastGood(id, file);
      if (lastGood) next.set(id, lastGood);
      else next.delete(id);
    };
    const unjudged = new Map<LiveServer, ReadFile>();
    for (const [id, file] of files) {
      const { server } = file.built;
      if (next.has(id)) file.problems = server ? this.#nameTaken(server) : file.problems;
      else if (!server) await fallBack(id, file);
      else {
        next.set(id, server);
        unjudged.set(server, file);
      }
    }
    for (let fellBack = true; fellBack; ) {
      const composition = new Composition(new Map(next));
      const judged = [...unjudged].map(([server, file]) => ({
        server,
        file,
        problems: referenceProblems(server, next, composition).map((problem) => {
          // What names a file that is there but does not load fails when it is used, and the rest serves.
          const [other] = splitReference(String(valueAt(server.definition?.file.data, problem.path)));
          return files.has(other) && !next.has(other) ? namesBrokenFile(problem, other) : problem;
        }),
      }));
      const failing = judged.filter(({ problems }) => problems.some(isError));
      if (failing.length === 0)
        for (const { file, problems } of judged) file.problems = [...problems, ...file.problems];
      for (const { server, file, problems } of failing) {
        file.problems = [...problems, ...file.problems];
        unjudged.delete(server);
        await fallBack(server.id, file);
      }
      fellBack = failing.length > 0;
    }
    return next;
  }

  async #lastGood(id: string, file: ReadFile): Promise<LiveServer | undefined> {
    const { catalog, store } = this.#runtime;
    const live = catalog.servers.get(id);
    const stored = await store.versions.lastGood(id);
    if (!stored) return undefined;
    // Even a file that does not load can switch its server off.
    const source = saysDisabled(file.source) ? disabledCopy(stored.source) : stored.source;
    const builtWith = (live && this.#builtWith.get(live)) ?? file.inputs;
    if (live?.definition?.source === source && !isOutdated(source, live, builtWith, file.inputs)) return live;
    const { server } = source === file.source ? file.built : await buildServer(this.#runtime, id, source);
    if (server) server.version = stored.version;
    return server;
  }

  #nameTaken({ id, definition }: LiveServer): Problem[] {
    const other = this.#runtime.catalog.servers.get(id);
    if (!definition || !other || other.definition) return [];
    return [
      definition.file.problemAt('error', [], `The id "${id}" belongs to a server defined in code.`, 'Rename the file.'),
    ];
  }

  #log(
    files: Map<string, ReadFile>,
    changes: Map<string, LiveServer | undefined>,
    next: Map<string, LiveServer>,
  ): void {
    const { log, workspace, plugins } = this.#runtime;
    const warnings = [...workspace.envProblems(), ...plugins.problems].map(formatProblem).join('\n');
    if (warnings && warnings !== this.#workspaceWarnings) log.warn(warnings);
    this.#workspaceWarnings = warnings;
    for (const [id, { problems }] of files) {
      const lines = problems.map(formatProblem).join('\n');
      if (!lines || lines === this.#files.get(id)?.problems.map(formatProblem).join('\n')) continue;
      const version = problems.some(isError) && !next.get(id)?.settings.disabled && next.get(id)?.version;
      log.warn(version ? `${lines}\nVersion ${version} of ${id} serves on.` : lines, { server: id });
    }
    if (!this.#runtime.watching) return;
    for (const [id, server] of changes) {
      log.info(server ? `${serverFileName(id)} is live as version ${server.version}.` : `${id} was removed.`, {
        server: id,
      });
    }
  }
}

const namesBrokenFile = (problem: Problem, id: string): Problem => ({
  ...problem,
  severity: 'warning',
  message: `${serverFileName(id)} does not load, so this does not work yet.`,
  remedy: 'Correct that file.',
});

/** A file that only happens to hold a kind's name is built again too, which does no harm. */
function isOutdated(source: string, server: LiveServer | undefined, before: Inputs, now: Inputs): boolean {
  if (server?.definition?.envUses.some(({ name }) => before.env[name] !== now.env[name])) return true;
  return before.kinds !== now.kinds && changedNames(before.kinds, now.kinds).some((name) => source.includes(name));
}
