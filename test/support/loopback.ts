import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Has an HTTP server listen on a free loopback port until the test ends, and gives its address. */
export async function listenForTest(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
