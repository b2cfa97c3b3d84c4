import { PassThrough } from 'node:stream';
import type { FastifyReply } from 'fastify';
import type { Runtime } from '../../runtime/runtime.ts';
import { describeError } from './api-error.ts';

const HEARTBEAT_MS = 15_000;

export const isEventSource = (value: unknown): value is AsyncIterable<unknown> => Symbol.asyncIterator in Object(value);

/** Sends each value as one event. The status has gone by the time of a failure, so that becomes an `error` event. */
export async function sendEvents(runtime: Runtime, reply: FastifyReply, events: AsyncIterable<unknown>): Promise<void> {
  const stream = new PassThrough();
  reply
    .headers({
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    })
    .send(stream);
  stream.write(':\n\n');
  const heartbeat = setInterval(() => stream.write(':\n\n'), HEARTBEAT_MS);
  try {
    for await (const event of events) {
      if (stream.destroyed) break;
      stream.write(`data: ${JSON.stringify(event)}\n\n`);
    }
  } catch (error) {
    if (!stream.destroyed) stream.write(`event: error\ndata: ${describeError(runtime, error).json}\n\n`);
  } finally {
    clearInterval(heartbeat);
    stream.end();
  }
}
