import { getHeapStatistics } from 'node:v8';
import { z } from 'zod';
import { byteSize, timerDuration } from './quantities.ts';

const count = z.int().positive();

const MEBIBYTE = 2 ** 20;

/** Leaves room for the program, its caches and the garbage collector. */
function mostOfTheHeap(): number {
  const heap = getHeapStatistics().heap_size_limit / MEBIBYTE;
  return Math.max(32, Math.floor((heap - 128) / 5) * 4) * MEBIBYTE;
}

/** `limits` in patchbay.yaml. Sizes are read as bytes and durations as milliseconds. */
export const limitsSchema = z.strictObject({
  requestBody: byteSize.prefault('16MiB').describe('The body of one request.'),
  jsonDepth: count.default(200).describe('Nesting of JSON in a request or a reply.'),
  reply: byteSize.prefault('64MiB').describe("An upstream reply or a query's rows, after decompression."),
  result: byteSize.prefault('200KB').describe('A result as the model gets it; the rest is behind a link.'),
  call: timerDuration.prefault('5m').describe('A call, unless it runs as a task.'),
  answer: timerDuration
    .prefault('24h')
    .describe('The wait for an answer to a question, unless its step has a `timeout`.'),
  stall: timerDuration.prefault('30s').describe('A client that has stopped sending its request or reading its reply.'),
  expression: timerDuration.prefault('200ms').describe('One expression.'),
  code: timerDuration.prefault('10s').describe("One `code` step, or a script's own work between its calls."),
  sandboxMemory: byteSize.prefault('128MiB').describe('Memory of an expression or a `code` step.'),
  scriptCalls: count.default(1000).describe('The calls of one `run_script`.'),
  documentSize: byteSize.prefault('100MiB').describe('One document. A larger one is skipped.'),
  documentTime: timerDuration.prefault('30s').describe('Reading one document. A slower one is skipped.'),
  callDepth: count.default(16).describe('Nested `call` steps.'),
  cache: byteSize.prefault('32MiB').describe('All cached step outputs together.'),
  recordValue: byteSize.prefault('1MiB').describe("One step's input or output in a record."),
  recordSteps: byteSize.prefault('16MiB').describe('All step inputs and outputs in one record.'),
  bytesInFlight: byteSize
    .optional()
    .transform((bytes) => bytes ?? mostOfTheHeap())
    .describe("Memory for all requests and replies in one process. By default, most of Node.js's heap."),
  callsInFlight: count.default(2000).describe('Calls running at once in one process.'),
});

export type Limits = z.output<typeof limitsSchema>;

/** The remedy that ends every message about a limit. */
export const raiseLimit = (name: keyof Limits): string => `To allow more, raise limits.${name} in patchbay.yaml.`;
