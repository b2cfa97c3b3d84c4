// The upstream API. It shares a core with the load generator, so it is written on raw sockets too.
import { createServer } from 'node:net';

const itemsBySize = new Map();

/** A list of products as JSON, of about that many kilobytes. */
function itemsOf(kb) {
  if (!itemsBySize.has(kb)) {
    const items = [];
    for (let id = 1, size = 0; size < kb * 1000; id++) {
      const item = JSON.stringify({
        id,
        name: `Product ${id}`,
        price: ((id * 37) % 10_000) / 100 + (id % 7) * 11,
        stock: id % 4,
        tags: ['garden', id % 2 ? 'new' : 'sale'],
        maker: { name: `Maker ${id % 13}`, country: 'NL' },
        description: 'Sturdy and light, with a handle of ash. Fits a 12" pot.',
      });
      items.push(item);
      size += item.length + 1;
    }
    itemsBySize.set(kb, `[${items}]`);
  }
  return itemsBySize.get(kb);
}

function bodyFor(head) {
  const parameter = (name) => decodeURIComponent(new RegExp(`[?&]${name}=([^& ]*)`).exec(head)?.[1] ?? '');
  if (!head.startsWith('GET /report')) {
    const wind = { speed: 3.2, direction: 'sw' };
    return JSON.stringify({ city: parameter('city'), temperature: 21.5, humidity: 40, wind });
  }
  const topic = parameter('topic');
  return `{"opening":"first ${topic}","items":${itemsOf(Number(parameter('kb')))},"closing":"last ${topic}"}`;
}

function respond(head) {
  const body = bodyFor(head);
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
