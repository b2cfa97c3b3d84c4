import { Worker } from 'node:worker_threads';
import { DatabaseFile } from './database-file.ts';
import type { Piece, Reply, ReplyBatch, Request, RequestBatch } from './messages.ts';

// The program that runs one SQLite file's queries. It ends when its channel to the parent closes.

const LONGEST_HELD_REPLY_MS = 5;
/** The parent counts each piece as it arrives, and so can refuse rows before it holds them all. */
const PIECE_LENGTH = 2 ** 18;

const [path = '', maxBytes, parent] = process.argv.slice(2);
const file = new DatabaseFile(path, Number(maxBytes));
const running = new Int32Array(new SharedArrayBuffer(4));
let round = 0;

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: { running, parent: Number(parent) } }).unref();

// Ctrl-C reaches the whole process group, and the parent may still be finishing its calls.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

process.on('message', (batch: RequestBatch) => {
  if (batch.round !== round) return;
  let replies: Reply[] = [];
  let heldSince = performance.now();
  let stalled: number | undefined;
  for (const request of batch.requests) {
    Atomics.store(running, 0, request[0]);
    Atomics.notify(running, 0);
    replies.push(answer(request));
    if (Atomics.exchange(running, 0, 0) < 0) {
      stalled = request[0];
      round++;
      break;
    }
    if (performance.now() - heldSince < LONGEST_HELD_REPLY_MS) continue;
    file.finishReads();
    send({ replies });
    replies = [];
    heldSince = performance.now();
  }
  file.finishReads();
  send({ replies, stalled });
});

function send(batch: ReplyBatch): void {
  if (batch.replies.length > 0) process.send?.(batch);
}

function answer([id, operation, text, values, table]: Request): Reply {
  try {
    const { rows, changes, bytes } = table
      ? file.readTable(operation, text, table)
      : file.perform(operation, text, values);
    if (bytes < PIECE_LENGTH) return [id, rows, changes, bytes];
    const json = JSON.stringify(rows);
    for (let at = 0; at < json.length; at += PIECE_LENGTH)
      process.send?.({ id, json: json.slice(at, at + PIECE_LENGTH) } satisfies Piece);
    return [id, null, changes, 0];
  } catch (error) {
    const { code = 'SQLITE_ERROR', message } = error as NodeJS.ErrnoException;
    return [id, { code, message }];
  }
}
