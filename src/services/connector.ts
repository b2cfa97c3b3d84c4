import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  Client,
  type ClientCapabilities,
  PROTOCOL_VERSION_META_KEY,
  ProtocolError,
  SdkHttpError,
  SseError,
} from '@modelcontextprotocol/client';
import type { Cancellation } from '../base/cancellation.ts';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';
import type { ServiceSettings } from '../workflow/definition/service-schema.ts';
import { type ConnectionEvents, ServiceConnection } from './connection.ts';
import { OWN_CAPABILITIES } from './questions.ts';
import type { ServiceTransport } from './transport.ts';

const MODERN = '2026-07-28';
/** Some older stdio servers ignore a method that they do not know. */
const SILENT_PROBE_MS = 3000;
const CLIENT_INFO = { name: 'patchbay', version: VERSION };
/** A legacy service hears this once, for every caller. A modern one hears each caller's own. */
const CAPABILITIES: ClientCapabilities = {
  ...OWN_CAPABILITIES,
  elicitation: { form: {}, url: {} },
  sampling: {},
  roots: {},
};

type Approach = 'auto' | 'modern' | 'legacy' | 'sse';

/** Opens connections to one service, and remembers which approach worked so that a restart is quick. */
export class Connector {
  readonly #settings: ServiceSettings;
  readonly #openTransport: (sse: boolean) => ServiceTransport;
  readonly #events: ConnectionEvents;
  #worked: Approach | undefined;

  constructor(settings: ServiceSettings, openTransport: (sse: boolean) => ServiceTransport, events: ConnectionEvents) {
    this.#settings = settings;
    this.#openTransport = openTransport;
    this.#events = events;
  }

  async connect(cancellation: Cancellation): Promise<ServiceConnection> {
    const { protocol = 'auto', url } = this.#settings;
    // A remote service may have been upgraded meanwhile, and asking it is cheap.
    const first = (url ? undefined : this.#worked) ?? protocol;
    this.#worked = undefined;
    const transport = this.#openTransport(false);
    try {
      return await this.#connect(first, transport, cancellation);
    } catch (error) {
      const second = cancellation.reason ? undefined : secondApproach(first, transport, error);
      if (!second) throw explain(error, transport);
      const secondTransport = this.#openTransport(second === 'sse');
      return this.#connect(second, secondTransport, cancellation).catch((again) => {
        // An address that has no event stream either is best explained by its first answer.
        const noStream = again instanceof SseError && ![undefined, 401, 403].includes(again.code);
        throw noStream ? explain(error, transport) : explain(again, secondTransport);
      });
    }
  }

  async #connect(
    approach: Approach,
    transport: ServiceTransport,
    cancellation: Cancellation,
  ): Promise<ServiceConnection> {
    const timeout = this.#settings.startTimeout;
    const mode = ({ auto: 'auto', modern: { pin: MODERN }, legacy: 'legacy', sse: 'legacy' } as const)[approach];
    const probe = { timeoutMs: approach === 'auto' && transport.kind === 'stdio' ? SILENT_PROBE_MS : timeout };
    const client = new Client(CLIENT_INFO, {
      capabilities: CAPABILITIES,
      versionNegotiation: { mode, probe },
      logger: {},
    });
    try {
      await cancellation.race(client.connect(transport, { timeout }));
    } catch (error) {
      await transport.close();
      throw error;
    }
    const modern = client.getProtocolEra() === 'modern';
    this.#worked = modern ? 'modern' : 'legacy';
    const envelope = {
      [PROTOCOL_VERSION_META_KEY]: client.getNegotiatedProtocolVersion(),
      [CLIENT_INFO_META_KEY]: CLIENT_INFO,
      [CLIENT_CAPABILITIES_META_KEY]: CAPABILITIES,
    };
    return new ServiceConnection(client, transport, modern ? envelope : undefined, this.#events);
  }
}

function secondApproach(first: Approach, transport: ServiceTransport, error: unknown): Approach | undefined {
  if (error instanceof SdkHttpError) {
    if (first !== 'modern' && [400, 404, 405].includes(error.status)) return 'sse';
    return first === 'auto' && error.status === 500 ? 'legacy' : undefined;
  }
  if (first !== 'auto' || !transport.pid) return undefined;
  // A refused `initialize` is a modern server that started too slowly for the probe; an old one may die of the probe.
  return error instanceof ProtocolError ? 'modern' : 'legacy';
}

function explain(error: unknown, transport: ServiceTransport): PatchbayError {
  const known = [error, Object(error).cause].find((cause) => cause instanceof PatchbayError);
  if (transport.ending) return new PatchbayError('service_unavailable', transport.ending);
  if (known) return known;
  if (!(error instanceof SdkHttpError))
    return new PatchbayError('service_unavailable', `It did not open an MCP connection: ${messageOf(error)}`);
  const remedy =
    error.status === 401 || error.status === 403 ? 'Check "headers".' : 'Check that "url" is its MCP address.';
  return new PatchbayError('service_unavailable', `It answered HTTP ${error.status}. ${remedy}`);
}
