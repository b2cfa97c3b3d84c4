import type { McpSubscription } from '@modelcontextprotocol/client';
import { messageOf } from '../base/errors.ts';
import type { ServiceConnection } from './connection.ts';
import type { ServiceLog } from './service-log.ts';

const ANSWER_MS = 5000;

/** Asks a service to tell us of changes to its lists, and to the resources that any caller watches. */
export class ServiceSubscriptions {
  readonly #log: ServiceLog;
  readonly #watchers = new Map<string, number>();
  #connection: ServiceConnection | undefined;
  /** The resources that the connection has been told about. */
  #told = new Set<string>();
  #stream: McpSubscription | undefined;
  #turn = Promise.resolve();

  constructor(log: ServiceLog) {
    this.#log = log;
  }

  watch(uri: string): () => void {
    const change = (by: number): void => {
      const count = (this.#watchers.get(uri) ?? 0) + by;
      if (count > 0) this.#watchers.set(uri, count);
      else this.#watchers.delete(uri);
      if (this.#connection) void this.keepUp(this.#connection);
    };
    change(1);
    return () => change(-1);
  }

  /** Brings this connection up to date: a new one knows nothing, and a stream may have ended. */
  keepUp(connection: ServiceConnection): Promise<void> {
    if (connection !== this.#connection) {
      this.#connection = connection;
      this.#told = new Set();
      this.#stream = undefined;
    }
    this.#turn = this.#turn
      .then(() => (connection.modern ? this.#listen(connection) : this.#subscribe(connection)))
      .catch((error) => this.#log.add('patchbay', `It refused to tell of changes: ${messageOf(error)}`));
    return this.#turn;
  }

  #wanted({ capabilities }: ServiceConnection): Set<string> {
    return new Set(capabilities.resources?.subscribe ? this.#watchers.keys() : []);
  }

  async #subscribe(connection: ServiceConnection): Promise<void> {
    if (connection !== this.#connection) return;
    const [told, wanted] = [this.#told, this.#wanted(connection)];
    this.#told = wanted;
    const tell = (method: string, uris: Set<string>, except: Set<string>) =>
      [...uris].filter((uri) => !except.has(uri)).map((uri) => connection.ask(method, { uri }, ANSWER_MS));
    await Promise.all([...tell('resources/subscribe', wanted, told), ...tell('resources/unsubscribe', told, wanted)]);
  }

  async #listen(connection: ServiceConnection): Promise<void> {
    const { tools, prompts, resources } = connection.capabilities;
    const wanted = this.#wanted(connection);
    const unchanged = wanted.size === this.#told.size && [...wanted].every((uri) => this.#told.has(uri));
    if (this.#stream && unchanged) return;
    const filter = {
      toolsListChanged: tools?.listChanged,
      promptsListChanged: prompts?.listChanged,
      resourcesListChanged: resources?.listChanged,
      resourceSubscriptions: wanted.size > 0 ? [...wanted] : undefined,
    };
    const old = this.#stream;
    const stream = Object.values(filter).some(Boolean)
      ? await connection.client.listen(filter, { timeout: ANSWER_MS })
      : undefined;
    if (connection !== this.#connection) return;
    this.#stream = stream;
    this.#told = wanted;
    void stream?.closed.then(() => {
      if (this.#stream === stream) this.#stream = undefined;
    });
    await old?.close();
  }
}
