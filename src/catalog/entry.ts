import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { Tool } from '../workflow/tools/operation.ts';
import type { LiveServer } from './live-server.ts';

/** A tool as one address publishes it. */
export interface Entry {
  /** Its `name` is the one at this address. */
  readonly listing: ToolListing;
  /** The name that the author or the upstream gave it, which a call may use too. */
  readonly key: string;
  readonly tool: Tool;
  /** The server that runs it and records it. */
  readonly server: LiveServer;
  /** The server that offers it, when that one only includes it. */
  readonly calledOn?: string;
  usableBy(identity: Identity): boolean;
  /** Callable, but found only by searching. */
  readonly unlisted?: boolean;
  /** For `call_tool`: the call that these arguments stand for. */
  forward?(args: PlainObject, identity: Identity): { entry: Entry; args: PlainObject } | undefined;
}

/** Finds a tool by name, then by key, then by a unique title. */
export class EntryIndex {
  readonly all: readonly Entry[];
  readonly #byName: Map<string, Entry>;

  constructor(entries: readonly Entry[]) {
    this.all = entries;
    this.#byName = new Map(entries.map((entry) => [entry.listing.name, entry]));
  }

  /** Only among the tools that the identity may use, if one is given: the others must not show even by their effect. */
  find(name: string, identity?: Identity): Entry | undefined {
    const named = this.#byName.get(name);
    if (named && (!identity || named.usableBy(identity))) return named;
    const only = (matches: (entry: Entry) => boolean): Entry | undefined => {
      const found = this.all.filter((entry) => matches(entry) && (!identity || entry.usableBy(identity)));
      return found.length === 1 ? found[0] : undefined;
    };
    return only((entry) => entry.key === name) ?? only((entry) => entry.listing.title === name);
  }
}
