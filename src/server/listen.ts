import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { Router, type RouterOptions } from './router.ts';

export interface ListenOptions extends Pick<RouterOptions, 'directRoute'> {
  port?: number;
  host?: string;
}

export interface Listening {
  /** Where this process can be reached on its own machine. */
  url: string;
  /** Lets the calls in flight finish, for a while, then closes the runtime too. */
  close(): Promise<void>;
}

const DRAIN_MS = 20_000;
/** Longer than the minute for which proxies keep an idle connection, so that we never close one as they reuse it. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(
  runtime: Runtime,
  { port = 3000, host = '127.0.0.1', directRoute }: ListenOptions = {},
): Promise<Listening> {
  const router = new Router(runtime, { listeningOn: host, directRoute });
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, router.handle);
  await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error) => {
    throw cannotListen(error, host, port);
  });
  const name = ['127.0.0.1', '0.0.0.0', '::'].includes(host) ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  if (!runtime.env.PATCHBAY_PUBLIC_URL) runtime.baseUrl = url;
  return {
    url,
    async close() {
      router.draining = true;
      server.close();
      for (const deadline = Date.now() + DRAIN_MS; runtime.runner.active.size > 0 && Date.now() < deadline; )
        await sleep(20);
      await runtime.close();
      router.closeStreams();
      await router.close();
      // The last replies were released by the last commit, and need a turn to be written.
      await sleep(20);
      server.closeAllConnections();
    },
  };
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
