import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

// A thread in each child process, awake while the main thread is inside a query that nothing can interrupt.

const PATIENCE_MS = 10;
/** A query that has had no time on a processor may wait for a lock or a disk, or only for its turn on a busy machine. */
const PATIENCE_WHILE_WAITING_MS = 50;

/** `running` holds the current request's id: 0 for none, and negated once it is reported as stalled. */
const { running, parent } = workerData as { running: Int32Array; parent: number };
const neverWoken = new Int32Array(new SharedArrayBuffer(4));

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Returns once that request has ended, or has taken too long. */
function watch(id: number): void {
  const cpuBefore = cpuMs();
  for (let waited = 0; waited < PATIENCE_WHILE_WAITING_MS; waited += PATIENCE_MS) {
    Atomics.wait(neverWoken, 0, 0, PATIENCE_MS);
    if (Atomics.load(running, 0) !== id || cpuMs() - cpuBefore > PATIENCE_MS * 0.9) return;
  }
}

try {
  while (process.ppid === parent) {
    Atomics.wait(running, 0, 0);
    const id = Atomics.load(running, 0);
    watch(id);
    if (id > 0 && Atomics.compareExchange(running, 0, id, -id) === id) writeSync(1, `${id}\n`);
  }
} finally {
  process.kill(process.pid, 'SIGKILL');
}
