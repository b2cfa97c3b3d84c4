import { createServer } from 'node:http';
import { listenForTest } from './loopback.ts';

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
  const origin = await listenForTest(server);
  return { url: origin, requests };
}
