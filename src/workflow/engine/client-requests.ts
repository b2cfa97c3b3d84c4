import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { AllowRule } from '../definition/rule-schema.ts';

/** What a run may ask of its client: `elicitation/create`, `sampling/createMessage` or `roots/list`. */
export interface ClientRequest {
  method: string;
  params?: PlainObject;
}

/** A person's answer to a question. `cancel` is a dismissed prompt, and counts as a no. */
export interface Answer {
  action: 'accept' | 'decline' | 'cancel';
  content?: PlainObject;
}

/** What an approver's answer has besides. Patchbay adds the name, so no client can. */
export interface Signature {
  approver: { id: string; name?: string; email?: string };
  reason?: string;
}

export interface AskOptions {
  /** Only these can answer, and never the caller. */
  approvers?: AllowRule;
  /** The name that the client sees it under, if no other request of the run has had it. */
  key?: string;
  /** Withdraws the request. */
  signal?: AbortSignal;
}

/** What a client says that it can be asked, in the protocol's words. */
export type Capabilities = Partial<Record<'elicitation' | 'sampling' | 'roots', PlainObject>>;

export const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogEntry {
  level: LogLevel;
  data: unknown;
  logger?: string;
}

/** A question with fields to fill in, or none. It is the one kind of request that an admin can answer instead. */
export const isForm = ({ method, params }: ClientRequest): boolean =>
  method === 'elicitation/create' && params?.mode !== 'url';

/** Without a schema it is a plain yes or no. */
export const formRequest = (message: string, schema?: PlainObject): ClientRequest => ({
  method: 'elicitation/create',
  params: { mode: 'form', message, requestedSchema: { properties: {}, ...schema, type: 'object' } },
});

/** What the client would have had to declare, or `undefined` if it can be sent this request. */
export function lacking(request: ClientRequest, declared: Capabilities = {}): Capabilities | undefined {
  const { elicitation, sampling, roots } = declared;
  if (request.method === 'roots/list') return roots ? undefined : { roots: {} };
  if (request.method === 'sampling/createMessage') {
    const needs = request.params?.tools || request.params?.toolChoice ? { tools: {} } : {};
    return sampling && (!needs.tools || sampling.tools) ? undefined : { sampling: needs };
  }
  if (!isForm(request)) return elicitation?.url ? undefined : { elicitation: { url: {} } };
  return elicitation && (elicitation.form || !elicitation.url) ? undefined : { elicitation: { form: {} } };
}

/** Keeps only what `lacking` reads, since a client chooses the rest and it may travel in a token. */
export function capabilitiesIn(declared: unknown): Capabilities | undefined {
  if (!isPlainObject(declared)) return undefined;
  let kept: Capabilities | undefined;
  for (const name of ['elicitation', 'sampling', 'roots'] as const) {
    const members = declared[name];
    if (!isPlainObject(members)) continue;
    kept ??= {};
    kept[name] = Object.fromEntries(['form', 'url', 'tools'].filter((key) => members[key]).map((key) => [key, {}]));
  }
  return kept;
}

export function missingCapability(what: string, requiredCapabilities: object): PatchbayError {
  const message = `This needs a client that supports ${what}, and this one does not. Call it from one that does.`;
  return new PatchbayError('missing_capability', message, { details: { requiredCapabilities } });
}
