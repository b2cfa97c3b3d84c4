// The load generator. An HTTP client library would cost more for each call than the fastest server does.
import { connect } from 'node:net';
import { resultText } from './mcp-request.mjs';

const STALL_MS = 60_000;
const readBuffer = Buffer.allocUnsafe(65_536);
let lastId = 0;

/** The body of an HTTP response, or `undefined` until all of it has arrived. */
function bodyOf(received) {
  const headEnd = received.indexOf('\r\n\r\n');
  if (headEnd < 0) return undefined;
  const length = /\ncontent-length: *(\d+)/i.exec(received.slice(0, headEnd))?.[1];
  let at = headEnd + 4;
  if (length) return received.length - at >= Number(length) ? received.slice(at) : undefined;
  if (!received.endsWith('\r\n0\r\n\r\n')) return undefined;
  for (let body = ''; ; ) {
    const start = received.indexOf('\r\n', at) + 2;
    const size = Number.parseInt(received.slice(at, start), 16);
    if (!size) return body;
    body += received.slice(start, start + size);
    at = start + size + 2;
  }
}

function turnOf({ url, headers, body }, { args, expected }) {
  const { host, pathname } = new URL(url);
  const lines = Object.entries({ host, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  return { head: `POST ${pathname} HTTP/1.1\r\n${lines.join('')}content-length: `, body, args, expected };
}

/** A workload with `turns` calls several tools, one after another. */
function driveConnection(tool, workload, goOn, onAnswer) {
  const { url } = tool;
  const { hostname, port } = new URL(url);
  const turns = workload.turns?.map((turn) => turnOf(tool.withTool(turn.tool), turn)) ?? [turnOf(tool, workload)];
  return new Promise((resolve, reject) => {
    let sent = 0;
    let turn;
    let id;
    let sentAt;
    let received = '';
    const send = () => {
      sentAt = performance.now();
      if (!goOn(sentAt)) {
        resolve();
        socket.destroy();
        return;
      }
      id = ++lastId;
      turn = turns[sent++ % turns.length];
      const json = turn.body(id, turn.args(id));
      socket.write(`${turn.head}${json.length}\r\n\r\n${json}`, 'latin1');
    };
    const read = (size) => {
      received += readBuffer.latin1Slice(0, size);
      const reply = bodyOf(received);
      if (reply === undefined) return;
      received = '';
      try {
        const text = resultText(reply, id);
        if (![turn.expected(id)].flat().every((part) => text.includes(part)))
          throw new Error(`Wrong answer to ${id}: ${reply.slice(0, 400)}`);
        onAnswer(performance.now() - sentAt);
        send();
      } catch (error) {
        socket.destroy(error);
      }
    };
    const onread = { buffer: readBuffer, callback: read };
    const socket = connect({ host: hostname, port: Number(port), noDelay: true, onread }, send);
    socket.setTimeout(STALL_MS, () => socket.destroy(new Error(`${url} stopped answering.`)));
    socket.on('error', reject).on('close', () => reject(new Error(`${url} closed a connection.`)));
  });
}

/**
 * Calls a tool for a time or a number of calls; several share the connections out. One failed call or wrong answer
 * fails the run.
 */
export async function runLoad(toolOrTools, workload, { seconds = Infinity, calls = Infinity, connections = 32 }) {
  const tools = [toolOrTools].flat();
  const latencies = [];
  const cpuBefore = process.cpuUsage();
  const start = performance.now();
  let sent = 0;
  const goOn = (now) => now - start < seconds * 1000 && sent++ < calls;
  const onAnswer = (ms) => latencies.push(ms);
  const ends = await Promise.allSettled(
    Array.from({ length: connections }, (_, at) => driveConnection(tools[at % tools.length], workload, goOn, onAnswer)),
  );
  const failed = ends.find(({ status }) => status === 'rejected');
  if (failed) throw failed.reason;
  const elapsedMs = performance.now() - start;
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    calls: latencies.length,
    perSecond: (latencies.length * 1000) / elapsedMs,
    p99Ms: Float64Array.from(latencies).sort()[Math.floor(latencies.length * 0.99)],
    generatorBusy: (user + system) / 1000 / elapsedMs,
  };
}
