import { EventEmitter } from 'node:events';
import { maskVariables } from '../workflow/definition/load-server.ts';
import type { ProviderEvents } from '../workflow/tools/provider.ts';
import { Composition } from './composition.ts';
import { Endpoint } from './endpoint.ts';
import { guardsIn, isFolder } from './folder-guards.ts';
import type { LiveServer } from './live-server.ts';

interface CatalogEvents {
  /** A server was published, removed, or changed its lists. */
  changed: [id: string];
  resourceUpdated: [id: string, uri: string];
}

/** The live servers. */
export class Catalog {
  readonly events = new EventEmitter<CatalogEvents>().setMaxListeners(0);
  /** When any server last changed. A restart counts, since files may have changed meanwhile. */
  changedAt = Date.now();
  #servers: ReadonlyMap<string, LiveServer> = new Map();
  #composition = new Composition(this.#servers);
  #endpoints = new Map<string | undefined, Endpoint>();
  #sensitiveNames: string[] | undefined;
  readonly #retiring = new Set<Promise<void>>();

  get servers(): ReadonlyMap<string, LiveServer> {
    return this.#servers;
  }

  get composition(): Composition {
    return this.#composition;
  }

  /** The fields that any server marks `sensitive`. */
  get sensitiveNames(): string[] {
    this.#sensitiveNames ??= [...this.#servers.values()]
      .flatMap((server) => server.everyRule())
      .flatMap(({ sensitive }) => sensitive ?? []);
    return this.#sensitiveNames;
  }

  /** One server's address, or `/mcp` without an id. */
  endpoint(id: string | undefined): Endpoint | undefined {
    let endpoint = this.#endpoints.get(id);
    if (!endpoint) {
      const server = id === undefined ? undefined : this.#servers.get(id);
      if (id !== undefined && !server) return undefined;
      endpoint = server
        ? endpointOf(server, this.#composition)
        : new Endpoint(undefined, this.#servers.values(), this.#composition.publishedTogether());
      this.#endpoints.set(id, endpoint);
    }
    return endpoint;
  }

  /** Publishes servers and, for `undefined`, removes them, all at one moment. Old versions finish their calls. */
  update(changes: ReadonlyMap<string, LiveServer | undefined>): void {
    if (changes.size === 0) return;
    const servers = new Map(this.#servers);
    for (const [id, server] of changes) {
      const retiring = servers.get(id)?.retire();
      if (retiring) this.#retiring.add(retiring);
      retiring?.then(() => this.#retiring.delete(retiring));
      if (server?.definition) maskVariables(server.definition);
      if (server) servers.set(id, server);
      else servers.delete(id);
    }
    this.#servers = servers;
    this.#changed([...changes.keys()]);
  }

  eventsFor(id: string): ProviderEvents {
    return {
      listsChanged: () => this.#changed([id]),
      resourceUpdated: (uri) => void this.events.emit('resourceUpdated', id, uri),
    };
  }

  /** Tells of each change that may alter what an address lists. Returns the function that stops watching. */
  watch(id: string | undefined, listener: () => void): () => void {
    const involves = (changed: string): boolean =>
      this.endpoint(id)?.sources.some((server) => server.id === changed) ?? false;
    const onChange = (changed: string): void => {
      const included = this.#servers
        .get(id ?? '')
        ?.settings.include?.some((pattern) => pattern.startsWith(`${changed}/`));
      if (id === undefined || id === changed || included || involves(changed)) listener();
    };
    this.events.on('changed', onChange);
    return () => this.events.off('changed', onChange);
  }

  async close(): Promise<void> {
    this.events.removeAllListeners();
    this.update(new Map([...this.#servers.keys()].map((id) => [id, undefined])));
    await Promise.all(this.#retiring);
  }

  #changed(ids: string[]): void {
    this.changedAt = Date.now();
    this.#composition = new Composition(this.#servers);
    this.#endpoints = new Map();
    this.#sensitiveNames = undefined;
    for (const id of ids) this.events.emit('changed', id);
  }
}

export function endpointOf(server: LiveServer, composition: Composition): Endpoint {
  const hasFolder = server.providers.some(({ resources }) => resources.some(isFolder));
  const guards = hasFolder ? guardsIn(composition.servers.values()) : [];
  return new Endpoint(server, composition.of(server).sources, composition.published(server), guards);
}
