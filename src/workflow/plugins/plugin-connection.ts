import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { ConnectionKind, ConnectionSurroundings, OpenConnection } from '../connections/connection.ts';
import { credentialsOf } from './credential-settings.ts';
import type { PluginConnection } from './define.ts';
import { pluginFailure } from './failure.ts';
import { refusingUnknownKeys } from './strict-settings.ts';

/** Fills in the interface that built-in connections have. */
export function connectionKindOf(definition: PluginConnection): ConnectionKind {
  const { name, summary, settings, display } = definition;
  return {
    key: name,
    type: name,
    summary,
    display,
    credentials: credentialsOf(definition),
    settings: refusingUnknownKeys(settings.strict()),
    open: (values, surroundings) => new OpenPluginConnection(definition, values as PlainObject, surroundings),
  };
}

/** Holds a plug-in's client, which all calls share. */
export class OpenPluginConnection implements OpenConnection {
  readonly #definition: PluginConnection;
  readonly #settings: PlainObject;
  readonly #surroundings: ConnectionSurroundings;
  #client: Promise<unknown> | undefined;

  constructor(definition: PluginConnection, settings: PlainObject, surroundings: ConnectionSurroundings) {
    this.#definition = definition;
    this.#settings = settings;
    this.#surroundings = surroundings;
  }

  client(): Promise<unknown> {
    this.#client ??= this.#open().catch((error) => {
      this.#client = undefined;
      throw error;
    });
    return this.#client;
  }

  async test(): Promise<string> {
    const client = await this.client();
    try {
      return (await this.#definition.test?.(client)) ?? 'It opened. Its plug-in has no further test.';
    } catch (thrown) {
      throw pluginFailure(thrown, `The test of the connection "${this.#surroundings.name}"`);
    }
  }

  async close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    // A plug-in that cannot close must not stop a reload or a shutdown.
    await client?.then((opened) => this.#definition.close?.(opened)).catch(() => {});
  }

  async #open(): Promise<unknown> {
    try {
      return await this.#definition.open(this.#settings, this.#surroundings);
    } catch (thrown) {
      const subject = `The connection "${this.#surroundings.name}"`;
      const failure = pluginFailure(thrown, subject);
      if (failure.cause !== thrown) throw failure;
      // The step has not begun, so even a write may be tried again.
      const message = `${subject} did not open: ${messageOf(thrown)}`;
      throw new PatchbayError('connection_failed', message, { cause: thrown, retry: 'unsent' });
    }
  }
}
