import { readSync, writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { RowsTooLarge } from '../sql/row-collector.ts';
import { DatabaseFile } from './database-file.ts';
import { REPLY_PIPE, type Reply, type ReplyBatch, type Request, type RequestBatch } from './messages.ts';

// The program that runs one SQLite file's queries. It ends when its standard input does.

const LONGEST_HELD_REPLY_MS = 5;
const NEWLINE = 10;

const [path = '', maxBytes, parent] = process.argv.slice(2);
const file = new DatabaseFile(path, Number(maxBytes));
const running = new Int32Array(new SharedArrayBuffer(4));
let round = 0;
/** The rows of the replies that have not been sent. */
let bodies: Buffer[] = [];

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: { running, parent: Number(parent) } }).unref();

// Ctrl-C reaches the whole process group, and the parent may still be finishing its calls.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

// There is nothing else to wait for, and an event loop with its streams would cost as much as a small query.
const input = Buffer.allocUnsafe(65_536);
let unfinished: Buffer[] = [];
for (let size = readSync(0, input); size > 0; size = readSync(0, input)) {
  const end = input.lastIndexOf(NEWLINE, size - 1);
  if (end >= 0) {
    const lines = Buffer.concat([...unfinished, input.subarray(0, end)]);
    unfinished = [];
    for (const line of lines.toString().split('\n')) answerAll(JSON.parse(line));
  }
  if (end + 1 < size) unfinished.push(Buffer.from(input.subarray(end + 1, size)));
}

function answerAll(batch: RequestBatch): void {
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
}

function send(batch: ReplyBatch): void {
  if (batch.replies.length === 0) return;
  writeFileSync(REPLY_PIPE, Buffer.concat([Buffer.from(`${JSON.stringify(batch)}\n`), ...bodies]));
  bodies = [];
}

function answer([id, operation, text, values, table]: Request): Reply {
  try {
    const { json, changes, exactCells } = table
      ? file.readTable(operation, text, table)
      : file.perform(operation, text, values);
    bodies.push(json);
    return [id, json.length, changes, exactCells];
  } catch (error) {
    const { code = 'SQLITE_ERROR', message } = error as NodeJS.ErrnoException;
    return [id, { code: error instanceof RowsTooLarge ? 'TOO_LARGE' : code, message }];
  }
}
