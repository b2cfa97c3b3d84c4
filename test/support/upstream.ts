import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A local HTTP server. The handler may return a value to send as JSON; `requests` lists what arrived, and when. */
export async function startUpstream(handler) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      at: performance.now(),
      closed: false,
    };
    requests.push(seen);
    response.on('close', () => Object.assign(seen, { closed: true }));
    const reply = await handler(request, response, requests.length);
    if (reply !== undefined) response.setHeader('Content-Type', 'application/json').end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
