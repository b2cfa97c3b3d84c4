import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { OpenConnections } from './open-connections.ts';
import { Router, type RouterOptions } from './router.ts';

export interface ListenOptions extends Pick<RouterOptions, 'directRoute'> {
  port?: number;
  host?: string;
}

export interface Shutdown {
  /** How long to go on serving once `/readyz` fails, so that a load balancer can notice. */
  delayMs?: number;
  /** How long an idle connection is kept for a request that may be on its way. */
  lingerMs?: number;
  /** How long calls in flight may take before they are interrupted. */
  drainMs?: number;
}

export interface Listening {
  /** Where this process can be reached on its own machine. */
  url: string;
  /** Lets the calls in flight finish, for a while, then closes the runtime too. */
  close(shutdown?: Shutdown): Promise<void>;
}

const DRAIN_MS = 20_000;
const LAST_REPLIES_MS = 500;
/** Longer than the minute for which proxies keep an idle connection, so that we never close one as they reuse it. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(
  runtime: Runtime,
  { port = 3000, host = '127.0.0.1', directRoute }: ListenOptions = {},
): Promise<Listening> {
  const router = new Router(runtime, { listeningOn: host, directRoute });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, router.handle);
  const connections = new OpenConnections(server, runtime.limits);
  await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error) => {
    throw cannotListen(error, host, port);
  });
  const name = ['127.0.0.1', '0.0.0.0', '::'].includes(host) ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  if (!runtime.env.PATCHBAY_PUBLIC_URL) runtime.baseUrl = url;
  async function shutDown({ delayMs = 0, lingerMs = 0, drainMs = DRAIN_MS }: Shutdown): Promise<void> {
    router.draining = true;
    const deadline = Date.now() + delayMs + drainMs;
    // Not awaited: a task's write in flight drains below, under the same deadline as any call.
    runtime.durable
      .handOver()
      .catch((error) => runtime.log.warn(`Tasks could not be handed over: ${messageOf(error)}`));
    await sleep(delayMs);
    await connections.stopListening();
    const working = (): boolean => [...runtime.runner.active.values()].some((run) => !run.waiting);
    await waitWhile(() => {
      // Their clients move to another replica. A connection that is still open may bring a new one.
      router.closeStreams();
      return working() || connections.answering || connections.expectsMore(lingerMs);
    }, deadline);
    await runtime.close();
    // Calls that were interrupted have been answered, and their replies need a moment to leave.
    await waitWhile(() => connections.answering, Date.now() + LAST_REPLIES_MS);
    server.closeAllConnections();
    server.close();
    await router.close();
  }
  let closing: Promise<void> | undefined;
  return { url, close: (shutdown = {}) => (closing ??= shutDown(shutdown)) };
}

async function waitWhile(busy: () => boolean, deadline: number): Promise<void> {
  while (busy() && Date.now() < deadline) await sleep(10);
}

function cannotListen(error: NodeJS.ErrnoException, host: string, port: number): PatchbayError {
  if (error.code === 'EADDRINUSE') {
    return new PatchbayError(
      'conflict',
      `Port ${port} on ${host} is in use. Stop the program that has it, or choose another with --port.`,
    );
  }
  return new PatchbayError(
    'invalid_request',
    `Patchbay cannot listen on ${host}:${port} (${messageOf(error)}). Choose another --host or --port.`,
  );
}
