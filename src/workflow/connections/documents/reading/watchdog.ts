import { workerData as parent } from 'node:worker_threads';

// A thread in each reading process, awake while a parser holds the main one. A limit on the heap would miss buffers.

const MOST_MEMORY = 2 ** 30;

setInterval(() => {
  if (process.ppid !== parent || process.memoryUsage.rss() > MOST_MEMORY) process.kill(process.pid, 'SIGKILL');
}, 100);
