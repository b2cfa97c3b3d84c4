import { type GuardedServer, rulesOf } from '../access/rights.ts';
import type { ServerDefinition } from '../workflow/definition/load-server.ts';
import type { AccessRules, GuardedItem } from '../workflow/definition/rule-schema.ts';
import type { ServerSettings } from '../workflow/definition/server-schema.ts';
import type { Health, Provider } from '../workflow/tools/provider.ts';

export interface ServerParts {
  id: string;
  settings: ServerSettings;
  providers: Provider[];
  definition?: ServerDefinition;
  adminOnly?: boolean;
}

/** One version of one server. A call keeps its version until it ends, whatever is published meanwhile. */
export class LiveServer implements GuardedServer {
  readonly id: string;
  readonly name: string;
  /** Set when it is published; `null` for a draft, and for a server defined in code. */
  version: number | null = null;
  readonly access: GuardedServer['access'];
  readonly settings: ServerSettings;
  readonly providers: readonly Provider[];
  readonly definition: ServerDefinition | undefined;
  /** Its items by the name that their runs have; `null` when nothing in it is rate-limited or sensitive. */
  #guardedItems: Map<string, GuardedItem> | null | undefined;
  #callsInFlight = 0;
  #onIdle: (() => void) | undefined;

  constructor({ id, settings, providers, definition, adminOnly }: ServerParts) {
    this.id = id;
    this.name = settings.name ?? id;
    this.access = adminOnly ? 'admin' : (settings.access ?? 'private');
    this.settings = settings;
    this.providers = settings.disabled ? [] : providers;
    this.definition = definition;
  }

  get instructions(): string | undefined {
    const { instructions, description } = this.settings;
    return instructions ?? this.providers.find((provider) => provider.instructions)?.instructions ?? description;
  }

  health(): Health {
    if (this.settings.disabled) return { status: 'disabled' };
    return this.providers.find((provider) => provider.health)?.health?.() ?? { status: 'healthy' };
  }

  /** The rules that a run is under: first the server's, then those of its tool, resource or prompt. */
  rulesFor(operation: string): readonly AccessRules[] {
    if (this.#guardedItems === undefined) {
      const guarded = this.everyRule().some((rules) => rules.rateLimit || rules.sensitive);
      this.#guardedItems = guarded ? itemsOf(this.providers) : null;
    }
    if (!this.#guardedItems) return [];
    // A hosted service's tools change while it runs, so they are looked up each time.
    const hosted = () => this.providers.map(({ tools }) => tools.find(({ name }) => name === operation)).find(Boolean);
    const item = this.#guardedItems.get(operation) ?? hosted() ?? { name: operation, key: operation };
    return [this.settings, ...rulesOf(this, item)];
  }

  /** Every place in the server that may hold rules. */
  everyRule(): AccessRules[] {
    const items = [...itemsOf(this.providers).values()].map((item) => item.settings ?? {});
    return [this.settings, ...Object.values(this.settings.toolRules ?? {}), ...items];
  }

  enter(): void {
    this.#callsInFlight++;
  }

  leave(): void {
    if (--this.#callsInFlight === 0) this.#onIdle?.();
  }

  /** Closes its connections and services once the calls in flight have ended. */
  async retire(): Promise<void> {
    if (this.#callsInFlight > 0) {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
    }
    await Promise.allSettled(this.providers.map((provider) => provider.close?.()));
  }
}

function itemsOf(providers: readonly Provider[]): Map<string, GuardedItem> {
  const items = new Map<string, GuardedItem>();
  for (const { tools, resources, prompts } of providers) {
    const kinds: Record<string, readonly GuardedItem[]> = { '': tools, 'resources/': resources, 'prompts/': prompts };
    for (const [prefix, list] of Object.entries(kinds))
      for (const item of list) if (item.settings) items.set(prefix + item.name, item);
  }
  return items;
}
