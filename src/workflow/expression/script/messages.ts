import type { MessagePort } from 'node:worker_threads';
import type { CodeTask } from '../code/task.ts';

export type ScriptJob = Omit<CodeTask, 'state'>;

/** A script's work from its start or from an answer until it waits again, with all that it needs to be done again. */
export interface Round {
  now: number;
  draws: unknown[];
  asked: string;
}

/** How far a script has come. `answers[n]` is what followed `rounds[n]`. */
export interface Past {
  rounds: Round[];
  answers: string[];
}

/** What a worker is sent for one script. */
export interface ScriptTask extends CodeTask, Past {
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
const withResolvers = Promise.withResolvers.bind(Promise);
const waiting = new Map();
let made = '', count = 0, anyFailed = false, afterReturn;
const exactly = (key, value) => {
  if (typeof value === 'string') return value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value === 'number') {
    if (value - value === 0) return value;
    throw new TypeError('The argument "' + key + '" is ' + value);
  }
  if (value instanceof Promise) throw new TypeError('The argument "' + key + '" is a promise; await it');
  return value instanceof Set ? [...value] : value instanceof Map ? Object.fromEntries(value) : value;
};
const caller = (quoted) => (args = {}) => {
  // Made here, so that its stack has the line of the call.
  const error = new Error();
  const id = ++count, call = '[' + id + ',' + quoted + ',' + (stringify(args, exactly) ?? null) + ']';
  made += made ? ',' + call : call;
  const waiter = withResolvers();
  waiter.error = error;
  waiting.set(id, waiter);
  return waiter.promise;
};
// A name goes through the proxy only the first time.
const define = (name) => Object.defineProperty(tools, name, { value: caller(stringify(name)) })[name];
const tools = (globalThis.tools = Object.create(new Proxy({}, { get: (_, name) => (typeof name === 'string' && name !== 'then' ? define(name) : undefined) })));
// Calls that nothing awaits, as in forEach(async ...), are still made, and a failure among them is not lost.
globalThis.__supervise = async (script) => {
  const value = await script();
  if (waiting.size > 0) await new Promise((resolve, reject) => (afterReturn = { resolve, reject: anyFailed ? () => {} : reject }));
  return value;
};
return (replies) => {
  if (replies === undefined) {
    if (waiting.size === 0) return afterReturn?.resolve() ?? null;
    const calls = made;
    made = '';
    return '[' + calls + ']';
  }
  const list = parse(replies);
  for (let at = 0; at < list.length; at++) {
    const { 0: id, 1: value, 2: failure } = list[at];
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
