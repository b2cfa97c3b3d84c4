import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A TCP proxy before a database, until the test ends. A round trip starts when a client speaks after the server has. */
export async function startCountingProxy(database: string) {
  const url = new URL(database);
  const target = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  const seen = { trips: 0, sent: '' };
  const forgotten = new WeakSet<Socket>();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ ...target, noDelay: true });
    let answered = true;
    client.on('data', (chunk) => {
      if (forgotten.has(client)) return void client.resetAndDestroy();
      if (answered) seen.trips++;
      answered = false;
      seen.sent += chunk.toString('latin1');
      upstream.write(chunk);
    });
    upstream.on('data', (chunk) => {
      answered = true;
      client.write(chunk);
    });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => other.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    /** What clients send while the work runs. */
    async during(work: () => Promise<unknown>) {
      Object.assign(seen, { trips: 0, sent: '' });
      await work();
      return { ...seen };
    },
    /** As a firewall does with idle connections: the client finds out only when it next speaks. */
    forgetConnections() {
      for (const socket of sockets) forgotten.add(socket);
    },
  };
}
