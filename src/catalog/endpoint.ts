import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import { mayReach, mayUse } from '../access/rights.ts';
import { PatchbayError } from '../base/errors.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { Prompt, ResourceSource } from '../workflow/tools/operation.ts';
import { type Entry, EntryIndex } from './entry.ts';
import type { LiveServer } from './live-server.ts';

/** On `/mcp`, a service that is slow to start holds back the other servers' tools for no longer than this. */
const WAIT_AMONG_OTHERS_MS = 1500;

/** A call matched to its tool. */
export interface Target {
  entry: Entry;
  args: PlainObject;
}

/** What one address offers at one moment: one server's tools, or everyone's on `/mcp`. It never changes. */
export class Endpoint {
  /** `undefined` on `/mcp`. */
  readonly server: LiveServer | undefined;
  /** The servers whose changes would change it. */
  readonly sources: readonly LiveServer[];
  readonly entries: EntryIndex;
  readonly #everyListing: ToolListing[];
  readonly #listings = new WeakMap<Identity, ToolListing[]>();

  constructor(server: LiveServer | undefined, sources: Iterable<LiveServer>, entries: readonly Entry[]) {
    this.server = server;
    this.sources = [...sources];
    this.entries = new EntryIndex(entries);
    this.#everyListing = entries.filter((entry) => !entry.unlisted).map((entry) => entry.listing);
  }

  reachableBy(identity: Identity): boolean {
    if (this.server) return mayReach(identity, this.server);
    return !!identity.role || this.sources.some((server) => !server.settings.disabled && mayReach(identity, server));
  }

  /** The same array for as long as the answer is the same, so that callers can keep its JSON. */
  listTools(identity: Identity): ToolListing[] {
    let listings = this.#listings.get(identity);
    if (!listings) {
      const visible = this.entries.all.filter((entry) => !entry.unlisted && entry.usableBy(identity));
      listings =
        visible.length === this.#everyListing.length ? this.#everyListing : visible.map((entry) => entry.listing);
      this.#listings.set(identity, listings);
    }
    return listings;
  }

  resolve(name: string, args: PlainObject, identity: Identity): Target | undefined {
    const entry = this.entries.find(name, identity);
    return entry && (entry.forward?.(args, identity) ?? { entry, args });
  }

  /** A tool that the caller may not use is answered exactly as one that does not exist. */
  unknownTool(name: string, identity: Identity): PatchbayError {
    const health = this.server?.health();
    if (health?.status === 'down' || health?.status === 'starting') {
      const cause = `The server "${this.server?.id}" is ${health.status}. ${health.lastError ?? ''}`.trimEnd();
      return new PatchbayError('service_unavailable', `${cause} See "patchbay status".`);
    }
    const suggestion = suggestName(
      name,
      this.listTools(identity).map((listing) => listing.name),
    );
    return new PatchbayError('unknown_tool', `Unknown tool "${name.slice(0, 200)}". ${suggestion}`.trimEnd());
  }

  prompts(identity: Identity): Prompt[] {
    return this.#usable(
      identity,
      this.server?.providers.flatMap((provider) => provider.prompts),
    );
  }

  resources(identity: Identity): ResourceSource[] {
    return this.#usable(
      identity,
      this.server?.providers.flatMap((provider) => provider.resources),
    );
  }

  /** Starts the hosted services behind it. Gives a promise, which settles soon, while any has yet to list its tools. */
  ready(): Promise<unknown> | undefined {
    const withinMs = this.server ? undefined : WAIT_AMONG_OTHERS_MS;
    const pending = this.sources.flatMap(({ providers }) => providers.flatMap((each) => each.ready?.(withinMs) ?? []));
    return pending.length > 0 ? Promise.all(pending) : undefined;
  }

  #usable<Item extends Prompt | ResourceSource>(identity: Identity, items: Item[] = []): Item[] {
    const { server } = this;
    return server ? items.filter((item) => mayUse(identity, server, item)) : [];
  }
}
