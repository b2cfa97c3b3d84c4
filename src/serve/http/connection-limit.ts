import { readFileSync } from 'node:fs';

const MOST_CONNECTIONS = 20_000;

let most: number | undefined;

/** Each connection is an open file, and some of those must be left for upstreams and the store. */
export function mostConnections(): number {
  most ??= Math.min(MOST_CONNECTIONS, Math.floor(openFileLimit() * 0.8));
  return most;
}

/** Only Linux tells it without a child process. */
function openFileLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
  } catch {
    return Infinity;
  }
}
