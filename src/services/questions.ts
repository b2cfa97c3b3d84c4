import { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { Forwarded } from './forwarder.ts';

/** What a modern service is told that it may ask during this call. */
export function envelopeFor(_call: Forwarded): PlainObject {
  return {};
}

export async function askCaller(
  method: string,
  _params: PlainObject,
  _call: Forwarded,
  _options = {},
): Promise<unknown> {
  throw new PatchbayError('upstream_error', `The service asked for ${method}, which this client cannot answer.`);
}

export function tellCaller({ level, data }: PlainObject, { context }: Forwarded): void {
  context.trace.log(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}`);
}

/** The answers to a modern service's `inputRequests`, or `undefined` when it asked nothing. */
export async function answerAll(questions: PlainObject, call: Forwarded): Promise<PlainObject | undefined> {
  const answers: [string, unknown][] = [];
  for (const [key, question] of Object.entries(questions)) {
    const { method, params } = Object(question);
    answers.push([key, await askCaller(method, params ?? {}, call)]);
  }
  return answers.length > 0 ? Object.fromEntries(answers) : undefined;
}
