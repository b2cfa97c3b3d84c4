import type { McpSubscription } from '@modelcontextprotocol/client';
import { messageOf } from '../base/errors.ts';
import type { Link } from './link.ts';
import type { ServiceLog } from './service-log.ts';

const ANSWER_MS = 5000;

/** Asks a service to tell us of changes to its lists, and to the resources that any caller watches. */
export class Subscriptions {
  readonly #log: ServiceLog;
  readonly #watchers = new Map<string, number>();
  #link: Link | undefined;
  /** The resources that the link has been told about. */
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
      if (this.#link) void this.keepUp(this.#link);
    };
    change(1);
    return () => change(-1);
  }

  /** Brings this link up to date: a new one knows nothing, and a stream may have ended. */
  keepUp(link: Link): Promise<void> {
    if (link !== this.#link) {
      this.#link = link;
      this.#told = new Set();
      this.#stream = undefined;
    }
    this.#turn = this.#turn
      .then(() => (link.modern ? this.#listen(link) : this.#subscribe(link)))
      .catch((error) => this.#log.add('patchbay', `It refused to tell of changes: ${messageOf(error)}`));
    return this.#turn;
  }

  #wanted({ capabilities }: Link): Set<string> {
    return new Set(capabilities.resources?.subscribe ? this.#watchers.keys() : []);
  }

  async #subscribe(link: Link): Promise<void> {
    if (link !== this.#link) return;
    const [told, wanted] = [this.#told, this.#wanted(link)];
    this.#told = wanted;
    const tell = (method: string, uris: Set<string>, except: Set<string>) =>
      [...uris].filter((uri) => !except.has(uri)).map((uri) => link.ask(method, { uri }, ANSWER_MS));
    await Promise.all([...tell('resources/subscribe', wanted, told), ...tell('resources/unsubscribe', told, wanted)]);
  }

  async #listen(link: Link): Promise<void> {
    const { tools, prompts, resources } = link.capabilities;
    const wanted = this.#wanted(link);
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
      ? await link.client.listen(filter, { timeout: ANSWER_MS })
      : undefined;
    if (link !== this.#link) return;
    this.#stream = stream;
    this.#told = wanted;
    void stream?.closed.then(() => {
      if (this.#stream === stream) this.#stream = undefined;
    });
    await old?.close();
  }
}
