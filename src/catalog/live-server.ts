import type { GuardedServer } from '../access/rights.ts';
import type { ServerDefinition } from '../workflow/definition/load-server.ts';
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
