import { Worker } from 'node:worker_threads';
import { readFile } from './read-file.ts';

// The program that reads documents, one at a time and in the order asked. It ends when its channel to the parent closes.

new Worker(new URL('./watchdog.js', import.meta.url), { workerData: process.ppid }).unref();

// Ctrl-C reaches the whole process group, and the parent would blame the file that was being read.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
process.on('disconnect', () => process.exit());

let turn: Promise<unknown> = Promise.resolve();
process.on('message', (files: string[]) => {
  for (const file of files) {
    turn = turn.then(async () => {
      const outcome = await readFile(file);
      // The outcome must be out before the next file can hang.
      await new Promise((resolve) => process.send?.(outcome, resolve));
    });
  }
});
