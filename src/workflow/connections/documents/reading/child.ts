import { statSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { formatOf } from '../formats/formats.ts';
import { type ReadOutcome, readFile } from './read-file.ts';

// The program that reads documents, one at a time and in the order asked. It ends when its channel to the parent closes.

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: process.ppid }).unref();

// Ctrl-C reaches the whole process group, and the parent would blame the file that was being read.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());

/** A message costs as much as reading a small text, which cannot hang, so the outcomes of those wait for each other. */
const SMALL_BYTES = 2 ** 16;
const MOST_HELD = 32;

function isSmallText(file: string): boolean {
  try {
    return !!formatOf(file)?.isText && statSync(file).size < SMALL_BYTES;
  } catch {
    return false;
  }
}

async function readAll(files: string[]): Promise<void> {
  const held: ReadOutcome[] = [];
  for (const [at, file] of files.entries()) {
    held.push(await readFile(file));
    const next = files[at + 1];
    if (next && held.length < MOST_HELD && isSmallText(next)) continue;
    // The parent blames the first file that has no outcome, so these must be out before the next can hang.
    await new Promise((resolve) => process.send?.(held.splice(0), resolve));
  }
}

let turn = Promise.resolve();
process.on('message', (files: string[]) => {
  turn = turn.then(() => readAll(files));
});
