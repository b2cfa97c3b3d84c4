import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import { admits, mayReach, mayUse } from '../access/rights.ts';
import { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { Prompt, ResourceSource, Tool } from '../workflow/tools/operation.ts';
import { type FolderView, type Guard, isFolder } from './folder-guards.ts';
import type { LiveServer } from './live-server.ts';

/** On `/mcp`, a service that is slow to start holds back the other servers' tools for no longer than this. */
const WAIT_AMONG_OTHERS_MS = 1500;

/** A tool as one address publishes it. */
export interface PublishedTool {
  /** Its `name` is the one at this address. */
  readonly listing: ToolListing;
  /** The name that the author or the upstream gave it, which a call may use too. */
  readonly key: string;
  readonly tool: Tool;
  /** The server that runs it and records it. */
  readonly server: LiveServer;
  /** The server that offers it, when that one only includes it. */
  readonly calledOn?: string;
  /** The fields that the servers which include it keep out of records. */
  readonly sensitive?: readonly string[];
  usableBy(identity: Identity): boolean;
  /** No address offers it. Only a `call` step reaches it. */
  readonly hidden?: boolean;
  /** Callable, but found only by searching. */
  readonly unlisted?: boolean;
  /** It finds or runs the server's other tools, and does nothing of its own. */
  readonly discovers?: boolean;
  /** For `call_tool`: the call that these arguments stand for. */
  forward?(args: PlainObject, identity: Identity): { entry: PublishedTool; args: PlainObject } | undefined;
}

/** A tool under its own name, by default for those whom its server's rules allow. */
export function publish(
  tool: Tool,
  server: LiveServer,
  usableBy: PublishedTool['usableBy'] = (identity) => mayUse(identity, server, tool),
): PublishedTool {
  return { listing: tool.listing, key: tool.key, tool, server, usableBy };
}

/** Finds a tool by name, then by key, then by a unique title. */
export class PublishedTools {
  readonly all: readonly PublishedTool[];
  readonly #byName: Map<string, PublishedTool>;

  constructor(entries: readonly PublishedTool[]) {
    this.all = entries;
    this.#byName = new Map(entries.toReversed().map((entry) => [entry.listing.name, entry]));
  }

  /** Only among the tools that the identity may use, if one is given: the others must not show even by their effect. */
  find(name: string, identity?: Identity): PublishedTool | undefined {
    const named = this.#byName.get(name);
    if (named && (!identity || named.usableBy(identity))) return named;
    const only = (matches: (entry: PublishedTool) => boolean): PublishedTool | undefined => {
      const found = this.all.filter((entry) => matches(entry) && (!identity || entry.usableBy(identity)));
      return found.length === 1 ? found[0] : undefined;
    };
    const variant = named?.tool.shownTo && only((entry) => entry.listing.name === name);
    return variant ?? only((entry) => entry.key === name) ?? only((entry) => entry.listing.title === name);
  }
}

/** A call matched to its tool. */
export interface Target {
  entry: PublishedTool;
  args: PlainObject;
}

/** What one address offers at one moment: one server's tools, or everyone's on `/mcp`. It never changes. */
export class Endpoint {
  /** `undefined` on `/mcp`. */
  readonly server: LiveServer | undefined;
  /** The servers whose changes would change it. */
  readonly sources: readonly LiveServer[];
  readonly entries: PublishedTools;
  /** What keeps some files of its folders from some callers. */
  readonly guards: readonly Guard[];
  readonly #everyListing: ToolListing[];
  readonly #listings = new WeakMap<Identity, ToolListing[]>();

  constructor(
    server: LiveServer | undefined,
    sources: Iterable<LiveServer>,
    entries: readonly PublishedTool[],
    guards: readonly Guard[] = [],
  ) {
    this.guards = guards;
    this.server = server;
    this.sources = [...sources];
    this.entries = new PublishedTools(entries);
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
    const sources = this.#usable(
      identity,
      this.server?.providers.flatMap((provider) => provider.resources),
    );
    if (this.guards.length === 0) return sources;
    const view: FolderView = { guards: this.guards, admits: (rule) => admits(rule, identity) };
    return sources.map((source) => (isFolder(source) ? source.through(view) : source));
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
