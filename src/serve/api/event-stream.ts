import type { FastifyReply } from 'fastify';
import type { Allowance } from '../../base/byte-budget.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { EventStream } from '../http/event-stream.ts';
import { describeError } from './api-error.ts';

export const isEventSource = (value: unknown): value is AsyncIterable<unknown> => Symbol.asyncIterator in Object(value);

/** Sends each value as one event. The status has gone by the time of a failure, so that becomes an `error` event. */
export async function sendEvents(runtime: Runtime, reply: FastifyReply, events: AsyncIterable<unknown>): Promise<void> {
  const response = reply.hijack().raw;
  for (const [name, value] of Object.entries(reply.getHeaders()))
    if (value !== undefined) response.setHeader(name, value);
  const stream = new EventStream({ response, allowance: reply.request.getDecorator<Allowance>('allowance') });
  // Some browsers and proxies hold the headers back until a first byte follows them.
  stream.write(':\n\n');
  try {
    for await (const event of events) {
      if (stream.closed) break;
      stream.send(undefined, JSON.stringify(event));
    }
  } catch (error) {
    if (!stream.closed) stream.send('error', describeError(runtime, error).json);
  } finally {
    stream.close();
  }
}
