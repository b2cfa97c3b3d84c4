import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { RequestWithRepeatedHeaders } from './repeated-headers.ts';

/** Gives the function that sends lists of headers down one connection, and gives what the server made of each. */
async function startServer(options) {
  let seen = [];
  const server = createServer(options, (request, response) => {
    seen.push(structuredClone(request.headers));
    // What one handler does to its headers must not reach the next request.
    request.headers.authorization = 'changed';
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return async (requests) => {
    seen = [];
    const head = (headers) => headers.map(([name, value]) => `${name}: ${value}\r\n`).join('');
    const socket = connect(server.address().port, '127.0.0.1').resume();
    socket.end(requests.map((headers) => `GET / HTTP/1.1\r\nHost: a\r\n${head(headers)}\r\n`).join(''));
    await once(socket, 'close');
    return seen;
  };
}

test('each request on a connection has the headers that Node.js alone would give it', async () => {
  const [ours, plain] = [await startServer({ IncomingMessage: RequestWithRepeatedHeaders }), await startServer({})];
  const name = fc.constantFrom('Authorization', 'authorization', 'Cookie', 'Set-Cookie', 'X-A', '1', '__proto__');
  const shapes = fc.array(fc.array(name, { maxLength: 4 }), { minLength: 2, maxLength: 2 });
  const sent = fc.array(fc.tuple(fc.boolean(), fc.array(fc.constantFrom('a', 'b', ''), { minLength: 4 })), {
    minLength: 2,
  });
  await fc.assert(
    fc.asyncProperty(shapes, sent, async ([usual, other], choices) => {
      const requests = choices.map(([odd, values]) => (odd ? other : usual).map((name, at) => [name, values[at]]));
      const expected = await plain(requests);
      expect(expected).toHaveLength(requests.length);
      expect(await ours(requests)).toEqual(expected);
    }),
    { seed: 7, numRuns: 300 },
  );
});
