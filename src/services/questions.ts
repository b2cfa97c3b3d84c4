import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { extended } from '../base/extended.ts';
import { type AskOptions, LOG_LEVELS } from '../workflow/engine/client-requests.ts';
import type { OperationContext } from '../workflow/tools/operation.ts';
import type { ForwardedCall } from './forwarder.ts';

const QUESTIONS = new Set<unknown>(['elicitation/create', 'sampling/createMessage', 'roots/list']);
const CAPABILITIES_KEY = 'io.modelcontextprotocol/clientCapabilities';
const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';

/** Patchbay follows any task itself, and a form that the caller cannot show goes to the approvals inbox. */
export const OWN_CAPABILITIES = { elicitation: { form: {} }, extensions: { 'io.modelcontextprotocol/tasks': {} } };

/** Tells a modern service what it may ask during this call. The caller's own log level is applied on the way back. */
export function envelopeFor({ client }: OperationContext): PlainObject {
  return {
    [CAPABILITIES_KEY]: extended(OWN_CAPABILITIES, client?.capabilities),
    [LOG_LEVEL_KEY]: client?.log && 'debug',
  };
}

export async function askCaller(
  question: unknown,
  { run, context }: ForwardedCall,
  options: AskOptions,
): Promise<unknown> {
  const { method, params } = Object(question);
  if (QUESTIONS.has(method)) return run.ask({ method, params: isPlainObject(params) ? params : {} }, context, options);
  throw new PatchbayError('upstream_error', `The service asked for ${method}, which a client cannot be asked.`);
}

/** The answers to a modern service's `inputRequests`, or `undefined` when it asked nothing. They go out as one round. */
export async function answerAll(questions: PlainObject, call: ForwardedCall): Promise<PlainObject | undefined> {
  const answers = await Promise.all(
    Object.entries(questions).map(async ([key, question]) => [key, await askCaller(question, call, { key })]),
  );
  return answers.length > 0 ? Object.fromEntries(answers) : undefined;
}

export function tellCaller({ level, logger, data }: PlainObject, { run, context }: ForwardedCall): void {
  const known = LOG_LEVELS.find((name) => name === level) ?? 'info';
  run.log({ level: known, logger: typeof logger === 'string' ? logger : undefined, data }, context);
}
