import type { Identity } from '../access/identity.ts';
import { assertMayPublish, type Intent } from '../access/publish-rights.ts';
import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import { SERVER_ID } from '../base/server-id.ts';
import type { Call } from '../catalog/call.ts';
import type { LiveServer } from '../catalog/live-server.ts';
import type { ToolOutcome } from '../catalog/tool-calls.ts';
import { invalidDefinition, isError, type Problem } from '../definition/problems.ts';
import { type Built, buildServer } from './build-server.ts';
import type { Runtime } from './runtime.ts';

export interface Change {
  identity: Identity;
  /** The text that the change was made from, or `null` for a new file. If the file differs now, it is a `conflict`. */
  expected?: string | null;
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
    return { server: built.server, problems: this.#runtime.reloader.problemsOf(built) };
  }

  /** The file is live by the time this resolves. A text with an error is refused, and nothing is written. */
  async save(
    id: string,
    source: string,
    { identity, expected }: Change,
  ): Promise<{ version: number; problems: Problem[] }> {
    const { workspace, reloader, catalog, access } = this.#runtime;
    const built = await buildServer(this.#runtime, id, source);
    return this.#runtime.inTurn(async () => {
      this.#admit({ server: built.server, problems: reloader.problemsOf(built) }, identity, 'save');
      await workspace.writeServer(id, source, expected);
      await reloader.reload({ id, source, built, author: identity.caller.name ?? identity.caller.id });
      const version = catalog.servers.get(id)?.version ?? 0;
      await access.audit.record(identity, 'server.saved', id, { version });
      return { version, problems: reloader.files.get(id)?.problems ?? [] };
    });
  }

  async remove(id: string, { identity, expected }: Change): Promise<void> {
    const { workspace, reloader, catalog, access } = this.#runtime;
    await this.#runtime.inTurn(async () => {
      assertMayPublish(this.#runtime, identity, 'remove', catalog.servers.get(id));
      const ids = [...(await workspace.servers()).keys()];
      if (!SERVER_ID.test(id) || !ids.includes(id)) {
        throw new PatchbayError('not_found', `There is no server file "${id}". ${suggestName(id, ids)}`.trimEnd());
      }
      await workspace.writeServer(id, null, expected);
      await reloader.reload();
      await access.audit.record(identity, 'server.removed', id);
    });
  }

  /** A draft that this identity may run, for example to test a connection. Call `retire` on it afterwards. */
  async draft(id: string, source: string, identity: Identity): Promise<LiveServer> {
    return this.#admit(await this.check(id, source), identity, 'try');
  }

  /** Runs one tool of an unsaved text. The run is recorded, with that text, and marked `debug`. */
  async debug(id: string, source: string, tool: string, call: Call): Promise<ToolOutcome> {
    const draft = await this.draft(id, source, call.identity);
    return this.#runtime.tools.callDraft(draft, tool, { ...call, draft: source });
  }

  /** Writes variables to `.env`, and reloads the servers that read them. */
  async setSecrets(values: Record<string, string>, identity: Identity): Promise<void> {
    if (identity.role !== 'admin') throw new PatchbayError('forbidden', 'Only an admin can set a secret.');
    await this.#runtime.workspace.setSecrets(values);
    await this.#runtime.refresh();
    await this.#runtime.access.audit.record(identity, 'secret.set', Object.keys(values).join(', '));
  }

  #admit({ server, problems }: Built, identity: Identity, intent: Intent): LiveServer {
    if (!server || problems.some(isError)) throw invalidDefinition(problems);
    assertMayPublish(this.#runtime, identity, intent, server);
    return server;
  }
}
