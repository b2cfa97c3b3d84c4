import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import type { Call } from '../../calls/call.ts';
import type { ToolOutcome } from '../../calls/tool-calls.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { type Built, buildServer } from '../../runtime/build-server.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { invalidDefinition, isError, type Problem } from '../../workflow/definition/problems.ts';
import { withDisabled } from '../edit/disabled-line.ts';
import { credentialProblems } from './clear-credentials.ts';
import { assertMayPublish, assertReachesNoSecrets, type Intent } from './publish-rights.ts';

export interface Change {
  identity: Identity;
  /** The text that the change was made from, or `null` for a new file. If the file differs now, it is a `conflict`. */
  expected?: string | null;
}

export interface Saved {
  version: number;
  problems: Problem[];
}

/** Checks, saves, removes and tries out server files on someone's behalf. Every way in that changes one comes here. */
export class Publisher {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Loads a text without publishing it. `server` is there if the text itself is valid, even if what it names is not. */
  async check(id: string, source: string): Promise<Built> {
    const built = await buildServer(this.#runtime, id, source);
    return { server: built.server, problems: [...this.#runtime.reloader.problemsOf(built), ...this.#leaksOf(built)] };
  }

  /** Why this identity may not save or try a server that loads, if it may not. */
  refusal(server: LiveServer, identity: Identity, intent: Intent): string | undefined {
    try {
      assertMayPublish(this.#runtime, identity, intent, server);
      return undefined;
    } catch (error) {
      if (error instanceof PatchbayError) return error.message;
      throw error;
    }
  }

  /** The file is live by the time this resolves. A text with an error is refused, and nothing is written. */
  async save(id: string, source: string, { identity, expected }: Change): Promise<Saved> {
    const built = await buildServer(this.#runtime, id, source);
    return this.#runtime.inTurn(async () => {
      await this.#admit(built, identity, 'save');
      this.#refuseLeaks(built);
      await this.#replace(id, source, expected);
      return this.#publish(id, source, built, identity);
    });
  }

  /** A server can be disabled even while its file has errors. Enabling it needs a file that loads. */
  async setDisabled(id: string, disabled: boolean, identity: Identity): Promise<Saved> {
    const { workspace, catalog } = this.#runtime;
    const expected = await this.#sourceOf(id);
    const source = withDisabled(expected, disabled);
    const built = await buildServer(this.#runtime, id, source);
    if (built.server || !disabled) return this.save(id, source, { identity, expected });
    return this.#runtime.inTurn(async () => {
      assertMayPublish(this.#runtime, identity, 'remove', catalog.servers.get(id));
      await workspace.writeServer(id, source, expected);
      return this.#publish(id, source, built, identity);
    });
  }

  async remove(id: string, { identity, expected }: Change): Promise<void> {
    const { reloader, catalog, access } = this.#runtime;
    await this.#runtime.inTurn(async () => {
      assertMayPublish(this.#runtime, identity, 'remove', catalog.servers.get(id));
      await this.#sourceOf(id);
      await this.#replace(id, null, expected);
      await reloader.reload();
      await access.audit.record(identity, 'server.removed', id);
    });
  }

  /** A draft that this identity may run, for example to test a connection. Call `retire` on it afterwards. */
  async draft(id: string, source: string, identity: Identity): Promise<LiveServer> {
    return this.#admit(await buildServer(this.#runtime, id, source), identity, 'try');
  }

  /**
   * Runs one tool of an unsaved text. The run is recorded, with that text, and marked `debug`. The text's `author` need
   * not be the caller.
   */
  async debug(id: string, source: string, tool: string, call: Call, author = call.identity): Promise<ToolOutcome> {
    const built = await buildServer(this.#runtime, id, source);
    const draft = await this.#admit(built, author, 'try');
    this.#refuseLeaks(built);
    return this.#runtime.tools.callDraft(draft, tool, { ...call, draft: source });
  }

  /** Writes variables to `.env`, and reloads the servers that read them. */
  async setSecrets(values: Record<string, string>, identity: Identity): Promise<void> {
    if (identity.role !== 'admin') throw new PatchbayError('forbidden', 'Only an admin can set a secret.');
    await this.#runtime.workspace.setSecrets(values);
    await this.#runtime.refresh();
    await this.#runtime.access.audit.record(identity, 'secret.set', Object.keys(values).join(', '));
  }

  async #admit(built: Built, identity: Identity, intent: Intent): Promise<LiveServer> {
    const problems = this.#runtime.reloader.problemsOf(built);
    if (!built.server || problems.some(isError)) throw invalidDefinition(problems);
    assertMayPublish(this.#runtime, identity, intent, built.server);
    await assertReachesNoSecrets(this.#runtime, identity, built.server);
    return built.server;
  }

  #leaksOf({ server }: Built): Problem[] {
    const { reloader, plugins } = this.#runtime;
    return server?.definition ? credentialProblems(server.definition.file, reloader.files, plugins.kinds) : [];
  }

  #refuseLeaks(built: Built): void {
    const leaks = this.#leaksOf(built).filter(isError);
    if (leaks.length > 0) throw invalidDefinition(leaks);
  }

  async #sourceOf(id: string): Promise<string> {
    const files = await this.#runtime.workspace.servers();
    const source = SERVER_ID.test(id) ? files.get(id) : undefined;
    if (source !== undefined) return source;
    const suggestion = suggestName(id, files.keys());
    throw new PatchbayError('not_found', `There is no server file "${id}". ${suggestion}`.trimEnd());
  }

  /** A hand edit that has an error, or has not been loaded yet, is in no version, so a copy of it is kept first. */
  async #replace(id: string, source: string | null, expected: Change['expected']): Promise<void> {
    const { workspace, store } = this.#runtime;
    const current = (await workspace.servers()).get(id) ?? null;
    const isReplaced = current !== null && current !== source && (expected === undefined || expected === current);
    if (isReplaced) await store.versions.keepCopy(id, current);
    await workspace.writeServer(id, source, expected);
  }

  async #publish(id: string, source: string, built: Built, identity: Identity): Promise<Saved> {
    const { reloader, catalog, access } = this.#runtime;
    await reloader.reload({ id, source, built, author: identity.caller.name ?? identity.caller.id });
    const version = catalog.servers.get(id)?.version ?? 0;
    await access.audit.record(identity, 'server.saved', id, { version });
    return { version, problems: reloader.files.get(id)?.problems ?? [] };
  }
}
