import { ANONYMOUS, type Identity } from '../access/identity.ts';
import { isShownTo, mayUse, rulesOf } from '../access/rights.ts';
import { matchesItem, splitReference } from '../base/glob.ts';
import { safeNames } from '../base/safe-names.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import { discoveryEntries, discoveryOf } from './discovery/entries.ts';
import { type PublishedTool, PublishedTools, publish } from './endpoint.ts';
import type { LiveServer } from './live-server.ts';
import { withToolRules } from './tool-rules.ts';
import { withResultTool } from './waiting-tools.ts';

/** A tool that an `include` line could not add, because its name was taken. */
export interface Collision {
  includeIndex: number;
  name: string;
  from: string;
}

interface Composed {
  /** Without what only some caller's own credential gave, so that it may be shown to whoever runs the server. */
  index: PublishedTools;
  /** With that too. Whatever shows one of these must ask `usableBy`. */
  forCallers: PublishedTools;
  /** The server itself and every one that it includes from. */
  sources: Set<LiveServer>;
  collisions: Collision[];
}

/** Works out which tools each server has, from one unchanging set of servers. */
export class Composition {
  readonly servers: ReadonlyMap<string, LiveServer>;
  readonly #composed = new Map<LiveServer, Composed>();
  readonly #published = new Map<LiveServer, readonly PublishedTool[]>();
  readonly #offered = new Map<LiveServer, PublishedTools>();
  readonly #composing = new Set<LiveServer>();

  constructor(servers: ReadonlyMap<string, LiveServer>) {
    this.servers = servers;
  }

  /** A server's own tools and those that it includes. */
  of(server: LiveServer): Composed {
    let composed = this.#composed.get(server);
    if (!composed) {
      this.#composing.add(server);
      composed = this.#compose(server);
      this.#composing.delete(server);
      this.#composed.set(server, composed);
    }
    return composed;
  }

  /** The tool that `<server>/<tool>` names, whatever the rules say. Of callers' variants, it prefers this identity's. */
  find(reference: string, identity?: Identity): PublishedTool | undefined {
    const [id, name] = splitReference(reference);
    const server = this.servers.get(id);
    const index = server && this.of(server).forCallers;
    const found = index?.find(name);
    if (!identity || !found?.tool.shownTo) return found;
    return index?.all.find(({ key, tool }) => key === found.key && isShownTo(identity, tool)) ?? found;
  }

  /** Those of a server's tools that its callers can reach, whether they are listed or found by searching. */
  offered(server: LiveServer): PublishedTools {
    let offered = this.#offered.get(server);
    if (!offered) {
      const { all } = this.of(server).forCallers;
      offered = new PublishedTools(all.flatMap((entry) => (entry.hidden ? [] : this.#withTrueHints(entry))));
      this.#offered.set(server, offered);
    }
    return offered;
  }

  /** What the server's own address offers. */
  published(server: LiveServer): readonly PublishedTool[] {
    let entries = this.#published.get(server);
    if (!entries) {
      const offered = this.offered(server);
      const discovery = discoveryOf(server);
      entries = withResultTool(this, server, discovery ? discoveryEntries(server, offered, discovery) : offered.all);
      this.#published.set(server, entries);
    }
    return entries;
  }

  /** What `/mcp` offers: every server's tools, as `<id>__<tool>`. */
  publishedTogether(): PublishedTool[] {
    const all = [...this.servers.values()]
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .flatMap((server) => this.published(server).map((entry) => ({ entry, prefix: `${server.id}__` })));
    // Callers' variants of one tool keep one name.
    const idOf = ({ entry, prefix }: (typeof all)[number]): string => `${prefix}/${entry.listing.name}`;
    const wanted = new Map(all.map((one) => [idOf(one), one.prefix + one.entry.listing.name]));
    const safe = safeNames([...wanted.values()]);
    const names = new Map([...wanted.keys()].map((id, index) => [id, safe[index]]));
    return all.map(({ entry, prefix }) => ({
      ...entry,
      key: prefix + entry.key,
      listing: { ...entry.listing, name: names.get(idOf({ entry, prefix })) ?? '' },
    }));
  }

  #compose(server: LiveServer): Composed {
    const entries: PublishedTool[] = [];
    const byName = new Map<string, PublishedTool>();
    const add = (entry: PublishedTool): void => {
      entries.push(entry);
      byName.set(entry.listing.name, entry);
    };
    for (const tool of server.providers.flatMap((provider) => provider.tools)) {
      // The file's own tool comes first, so it can stand in for a hosted one of the same name.
      const taken = byName.get(tool.name);
      if (!taken || taken.tool.shownTo) add(publish(tool, server));
    }
    const sources = new Set([server]);
    const collisions: Collision[] = [];
    for (const [includeIndex, pattern] of (server.settings.disabled ? [] : (server.settings.include ?? [])).entries()) {
      const [id, glob] = splitReference(pattern);
      const other = this.servers.get(id);
      if (!other || this.#composing.has(other)) continue;
      const composed = this.of(other);
      for (const source of composed.sources) sources.add(source);
      const earlier = new Map(byName);
      for (const entry of composed.forCallers.all.filter((candidate) => isIncluded(glob, candidate))) {
        const { name } = entry.listing;
        const taken = earlier.get(name);
        const item = { name, key: entry.key, route: entry.tool.route };
        if (!taken)
          add({
            ...entry,
            calledOn: server.id,
            sensitive: [entry, server.settings, ...rulesOf(server, item)].flatMap(({ sensitive }) => sensitive ?? []),
            usableBy: (identity) => mayUse(identity, server, item) && entry.usableBy(identity),
          });
        else if (taken.server !== entry.server || taken.key !== entry.key)
          collisions.push({ includeIndex, name, from: taken.server.id });
      }
    }
    const forCallers = new PublishedTools(entries.map((entry) => withToolRules(entry, server)));
    const common = forCallers.all.filter(({ tool }) => isShownTo(ANONYMOUS, tool));
    const index = common.length < entries.length ? new PublishedTools(common) : forCallers;
    return { index, forCallers, sources, collisions };
  }

  /** A workflow that calls a tool is read-only only if that tool is. */
  #withTrueHints(entry: PublishedTool): PublishedTool {
    const { annotations } = entry.listing;
    if (!annotations?.readOnlyHint || this.#onlyReads(entry.tool, new Set())) return entry;
    return { ...entry, listing: { ...entry.listing, annotations: { ...annotations, readOnlyHint: false } } };
  }

  #onlyReads(tool: Tool | undefined, seen: Set<Tool>): boolean {
    if (!tool?.listing.annotations?.readOnlyHint) return false;
    if (seen.has(tool)) return true;
    seen.add(tool);
    return (tool.readOnlyIf ?? []).every((reference) => this.#onlyReads(this.find(reference)?.tool, seen));
  }
}

export const isIncluded = (glob: string, entry: PublishedTool): boolean =>
  matchesItem(glob, { name: entry.listing.name, key: entry.key });
