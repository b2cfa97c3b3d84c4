import { messageOf } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import type { Prompt, ResourceSource, Tool } from '../workflow/tools/operation.ts';
import type { ServiceConnection } from './connection.ts';
import type { Forwarder } from './forwarder.ts';
import { hostedPrompts, hostedResources } from './hosted-documents.ts';
import { hostedTools } from './hosted-tool.ts';
import { type ListName, readList } from './read-list.ts';
import type { ServiceHealth } from './service-health.ts';

const PAGE_MS = 30_000;
const RESOURCE_PAGE_MS = 5000;
/** However often a service says that its lists changed, they are read this far apart. */
const BETWEEN_READS_MS = 100;
/** Not every service tells of its changes. */
const STALE_MS = 60_000;

export interface OfferParts {
  forwarder: Forwarder;
  health: ServiceHealth;
  coerce: boolean;
  serves(tool: string): boolean;
  /** A service may put what it was given into a description or an address. */
  masked<Value>(value: Value): Value;
  /** The connection that is up now, if any. */
  connection(): ServiceConnection | undefined;
  changed(): void;
}

/** What a service offers. The last lists stay while it is down, so that clients do not see its tools come and go. */
export class Offer {
  tools: readonly Tool[] = [];
  prompts: readonly Prompt[] = [];
  resources: readonly ResourceSource[] = [];
  instructions: string | undefined;
  readonly #parts: OfferParts;
  readonly #resourceLists = new Map<ListName, PlainObject[]>();
  #fingerprint = '';
  #readAt = 0;
  #reads = 0;
  #tellAnyway = false;
  #due: NodeJS.Timeout | undefined;

  constructor(parts: OfferParts) {
    this.#parts = parts;
  }

  get stale(): boolean {
    return Date.now() - this.#readAt > STALE_MS;
  }

  async read(connection: ServiceConnection, tellAnyway = false): Promise<void> {
    const { forwarder, health, coerce, serves, masked, changed } = this.#parts;
    const turn = ++this.#reads;
    this.#readAt = Date.now();
    const [tools, prompts] = await Promise.all([
      readList(connection, 'tools', PAGE_MS),
      readList(connection, 'prompts', PAGE_MS),
    ]);
    tools.entries = masked(tools.entries.filter(({ name }) => serves(String(name))));
    prompts.entries = masked(prompts.entries);
    const instructions = masked(connection.client.getInstructions());
    const fingerprint = JSON.stringify([tools, prompts, instructions, connection.capabilities, connection.modern]);
    const hosted =
      fingerprint === this.#fingerprint ? undefined : await hostedTools(tools, connection, forwarder, coerce);
    if (turn !== this.#reads) return;
    if (hosted) {
      this.#fingerprint = fingerprint;
      this.instructions = instructions;
      this.tools = hosted;
      this.prompts = hostedPrompts(prompts.entries, connection, forwarder);
      this.resources = connection.capabilities.resources
        ? [hostedResources(connection, forwarder, (name) => this.#list(name))]
        : [];
      health.listFaults = [...tools.faults, ...prompts.faults];
      for (const fault of health.listFaults) health.log.add('patchbay', fault);
    }
    if (hosted || tellAnyway) changed();
  }

  /** Resources are listed afresh for each client, so clients must hear of a change that these lists do not show. */
  readSoon(tellAnyway: boolean): void {
    this.#tellAnyway ||= tellAnyway;
    this.#due ??= setTimeout(() => {
      const [connection, tell] = [this.#parts.connection(), this.#tellAnyway];
      this.#due = undefined;
      this.#tellAnyway = false;
      if (connection) this.read(connection, tell).catch((error) => this.#unread(error));
      // The notice came while it was starting, perhaps after its lists were read.
      else this.#readAt = 0;
    }, BETWEEN_READS_MS).unref();
  }

  async #list(name: ListName): Promise<PlainObject[]> {
    const connection = this.#parts.connection();
    const list =
      connection && (await readList(connection, name, RESOURCE_PAGE_MS).catch((error) => this.#unread(error)));
    if (list) this.#resourceLists.set(name, this.#parts.masked(list.entries));
    for (const fault of list?.faults ?? []) this.#parts.health.log.add('patchbay', fault);
    return this.#resourceLists.get(name) ?? [];
  }

  #unread(error: unknown): undefined {
    this.#readAt = 0;
    this.#parts.health.log.add('patchbay', `A list could not be read, so the last one stays. ${messageOf(error)}`);
  }
}
