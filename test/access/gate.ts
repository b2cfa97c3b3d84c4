import { createServer } from 'node:http';
import { listenForTest } from '../support/loopback.ts';

/** An upstream that holds every request until it is opened, and a server file whose tool `slow` waits for it. */
export async function startGate() {
  const held = [];
  let status = 0;
  const gate = createServer((_request, response) => (status ? response.writeHead(status).end() : held.push(response)));
  const gateUrl = await listenForTest(gate);
  return {
    waiting: () => held.length,
    open(answer = 200) {
      status = answer;
      for (const response of held) response.writeHead(status).end();
    },
    server: (rateLimit) => `
tools:
  slow:
    rateLimit: ${rateLimit}
    steps:
      - http: { url: "${gateUrl}/" }
`,
  };
}
