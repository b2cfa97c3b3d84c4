// The upstream API. It shares a core with the load generator, so it is written on raw sockets too.
import { createServer } from 'node:net';

function respond(head) {
  const city = decodeURIComponent(/[?&]city=([^& ]*)/.exec(head)?.[1] ?? '');
  const body = JSON.stringify({ city, temperature: 21.5, humidity: 40, wind: { speed: 3.2, direction: 'sw' } });
  return `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
}

createServer({ noDelay: true }, (socket) => {
  let pending = '';
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk) => {
    const heads = (pending + chunk.latin1Slice()).split('\r\n\r\n');
    pending = heads.pop();
    if (heads.length > 0) socket.write(heads.map(respond).join(''));
  });
}).listen(Number(process.env.PORT), '127.0.0.1');
