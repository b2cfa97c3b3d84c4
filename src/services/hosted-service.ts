import { resolve } from 'node:path';
import { messageOf } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import { matchesGlob } from '../base/glob.ts';
import type { ServerDefinition } from '../workflow/definition/load-server.ts';
import type { ServiceSettings } from '../workflow/definition/service-schema.ts';
import type { Health, Provider, ProviderEvents } from '../workflow/tools/provider.ts';
import type { ConnectionEvents, MessageSource, ServiceConnection } from './connection.ts';
import type { Connector } from './connector.ts';
import { Forwarder } from './forwarder.ts';
import { Offer } from './offer.ts';
import { ServiceHealth } from './service-health.ts';
import type { ServiceHost } from './service-host.ts';
import { ServiceSubscriptions } from './subscriptions.ts';
import { Supervisor } from './supervisor.ts';

/** Published with a server's id, it restarts that service in every process that hosts it. */
export const RESTART_TOPIC = 'service-restart';
const READY_WITHIN_MS = 30_000;

/** Starts nothing until `ready` is called: `check` and drafts build providers too. */
export function hostedService(definition: ServerDefinition, events: ProviderEvents, host: ServiceHost): Provider {
  return new HostedService(definition, events, host);
}

export function serviceOf(server: { providers: readonly Provider[] } | undefined): ShownService | undefined {
  return server?.providers.find((provider): provider is Provider & ShownService => 'state' in provider);
}

/** What the console shows of a service, whether it is shared or personal. */
type ShownService = Pick<HostedService, 'state' | 'connection' | 'health'>;

/** `withinMs` counts from the start, so a service that never answers holds up only the earliest requests. */
export function readyWithin(firstTry: Promise<void> | undefined, startedAt: number, withinMs = READY_WITHIN_MS) {
  const leftMs = startedAt + withinMs - Date.now();
  if (!firstTry || leftMs <= 0) return undefined;
  return new Promise<void>((done) => {
    const timer = setTimeout(done, leftMs);
    void firstTry.then(done).then(() => clearTimeout(timer));
  });
}

/** Another MCP server, as a provider of one of ours. */
export class HostedService implements Provider {
  readonly state: ServiceHealth;
  readonly #definition: ServerDefinition;
  readonly #events: ProviderEvents;
  readonly #host: ServiceHost;
  readonly #subscriptions: ServiceSubscriptions;
  readonly #closers: (() => unknown)[] = [];
  #running: { supervisor: Supervisor; forwarder: Forwarder; offer: Offer } | undefined;
  #firstTry: Promise<void> | undefined;
  #startedAt = 0;
  #hasStarted = false;
  #closed = false;

  constructor(definition: ServerDefinition, events: ProviderEvents, host: ServiceHost) {
    this.state = new ServiceHealth(definition.id, host);
    this.#definition = definition;
    this.#events = events;
    this.#host = host;
    this.#subscriptions = new ServiceSubscriptions(this.state.log);
  }

  get tools(): Provider['tools'] {
    return this.#running?.offer.tools ?? [];
  }

  get prompts(): Provider['prompts'] {
    return this.#running?.offer.prompts ?? [];
  }

  get resources(): Provider['resources'] {
    return this.#running?.offer.resources ?? [];
  }

  get instructions(): string | undefined {
    return this.#running?.offer.instructions;
  }

  get connection(): ServiceConnection | undefined {
    return this.#running?.supervisor.connection;
  }

  /** It has answered and given its lists, at least once. */
  get hasStarted(): boolean {
    return this.#hasStarted;
  }

  health(): Health {
    return this.state.current;
  }

  ready(withinMs?: number): Promise<void> | undefined {
    if (!this.#startedAt && !this.#closed) this.#start();
    return readyWithin(this.#firstTry, this.#startedAt, withinMs);
  }

  watchResource(uri: string): () => void {
    return this.#subscriptions.watch(uri);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#running?.supervisor.close(), ...this.#closers.map((close) => close())]);
  }

  #start(): void {
    this.#startedAt = Date.now();
    let settings: ServiceSettings | undefined;
    try {
      settings = this.#definition.service?.resolve();
    } catch (error) {
      // A change to .env makes a new version, so there is nothing to try again.
      this.state.failed('down', messageOf(error));
    }
    if (!settings) return;
    const supervisor = this.#supervise(settings);
    this.#firstTry = supervisor.connect().then(() => {
      this.#firstTry = undefined;
    });
    const { store, workspace } = this.#host;
    const onRestart = (id: string) => id === this.#definition.id && supervisor.restart('It was asked to restart.');
    this.#closers.push(store.bus.subscribe(RESTART_TOPIC, onRestart));
    if (!settings.script) return;
    const script = resolve(workspace.dir, settings.script);
    const watching = import('./script/watch-script.ts').then(({ watchScript }) =>
      watchScript(script, this.state.log, (file) => supervisor.restart(`${file} changed.`)),
    );
    this.#closers.push(async () => (await watching)());
  }

  #supervise(settings: ServiceSettings): Supervisor {
    const { state } = this;
    const connectionEvents: ConnectionEvents = {
      notified: (method, params, source) => this.#notified(method, params, source),
      asked: (...question) => forwarder.asked(...question),
      closed: (connection, why) => supervisor.connectionClosed(connection, why),
    };
    const childOptions = { log: state.log, limits: this.#host.limits, onFlood: () => state.flooded() };
    let connector: Connector | undefined;
    const supervisor: Supervisor = new Supervisor(
      {
        connect: async (cancellation) => {
          const { openConnector } = await import('./open-connector.ts');
          connector ??= await openConnector(this.#definition.id, settings, this.#host, childOptions, connectionEvents);
          cancellation.throwIfCancelled();
          return connector.connect(cancellation);
        },
        prepare: async (connection) => {
          await this.#subscriptions.keepUp(connection);
          await offer.read(connection);
          this.#hasStarted = true;
          if (offer.stale) offer.readSoon(false);
        },
        checked: (connection) => {
          void this.#subscriptions.keepUp(connection);
          if (offer.stale) offer.readSoon(false);
        },
      },
      settings,
      state,
    );
    const forwarder = new Forwarder(supervisor, settings.concurrency);
    const offer = new Offer({
      forwarder,
      health: state,
      coerce: this.#definition.settings.coerce ?? false,
      serves: (tool) => {
        const names = (pattern: string): boolean => matchesGlob(pattern, tool);
        return (settings.includeTools?.some(names) ?? true) && !settings.excludeTools?.some(names);
      },
      // A secret that is an ordinary word may be the name of a tool or a field, which must stay.
      masked: (value) => this.#host.secrets.maskFor([]).value(value),
      connection: () => supervisor.connection,
      changed: () => this.#closed || this.#events.listsChanged(),
    });
    this.#running = { supervisor, forwarder, offer };
    return supervisor;
  }

  #notified(method: string, params: PlainObject, source: MessageSource): void {
    if (method.endsWith('/list_changed')) this.#running?.offer.readSoon(method.includes('/resources/'));
    if (method === 'notifications/resources/updated') this.#events.resourceUpdated(String(params.uri));
    if (method !== 'notifications/message') return;
    const { level, data } = params;
    this.state.log.add('log', `${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`);
    this.#running?.forwarder.logged(params, source);
  }
}
