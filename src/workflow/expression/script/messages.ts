import type { MessagePort } from 'node:worker_threads';
import type { CodeTask } from '../code/task.ts';

/** What a worker is sent for one script. */
export interface ScriptTask extends CodeTask {
  /** Carries lists of `ScriptCall` out as JSON, and `[id, value]` or `[id, null, error]` back, with commas between several. */
  port: MessagePort;
  /** Counts what has been sent to the worker, which sleeps on it. */
  wakeUps: Int32Array;
}

export type ScriptCall = [id: number, tool: string, args: unknown];

/**
 * Runs in the sandbox before a script. It gives the script `tools`, and evaluates to the function that takes the replies
 * so far or, without any, gives the calls that were made since it was last asked.
 */
export const SCRIPT_PARTNER = `(() => {
const { parse, stringify } = JSON;
const waiting = new Map();
let made = [], count = 0, anyFailed = false, afterReturn;
const exactly = (key, value) => {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number' && value - value !== 0) throw new TypeError('The argument "' + key + '" is ' + value);
  if (value instanceof Promise) throw new TypeError('The argument "' + key + '" is a promise; await it');
  return value instanceof Set ? [...value] : value instanceof Map ? Object.fromEntries(value) : value;
};
const caller = (name) => (args = {}) => {
  // Made here, so that its stack has the line of the call.
  const error = new Error();
  made.push(stringify([++count, name, args], exactly));
  return new Promise((resolve, reject) => waiting.set(count, { resolve, reject, error }));
};
globalThis.tools = new Proxy({}, { get: (_, name) => (typeof name === 'string' && name !== 'then' ? caller(name) : undefined) });
// Calls that nothing awaits, as in forEach(async ...), are still made, and a failure among them is not lost.
globalThis.__supervise = async (script) => {
  const value = await script();
  if (waiting.size > 0) await new Promise((resolve, reject) => (afterReturn = { resolve, reject: anyFailed ? () => {} : reject }));
  return value;
};
return (replies) => {
  if (replies === undefined) {
    if (waiting.size === 0) return void afterReturn?.resolve();
    return '[' + made.splice(0) + ']';
  }
  for (const [id, value, failure] of parse(replies)) {
    const { resolve, reject, error } = waiting.get(id);
    waiting.delete(id);
    if (!failure) {
      resolve(value);
      continue;
    }
    anyFailed = true;
    reject(Object.assign(error, failure));
    afterReturn?.reject(error);
  }
};
})()`;
