import type { CreateMessageResult } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { type Answer, type AskOptions, formRequest, type Signature } from './client-requests.ts';
import type { StepContext } from './step-context.ts';

// Questions for the client's person and the client's model, from a step, a tool's `confirm` or a handler in code.

export interface Asked extends Partial<Signature> {
  accepted: boolean;
  data: PlainObject | null;
}

export interface Asking {
  message: string;
  schema?: PlainObject;
}

/** Asks the caller's person, or the step's approvers if it has any. */
export async function askPerson(
  { message, schema }: Asking,
  context: StepContext,
  goOnAfterNo = false,
): Promise<Asked> {
  const { approvers } = context.step.action;
  let answer: Answer & Signature;
  try {
    answer = (await context.host.ask(formRequest(message, schema), context, { approvers })) as typeof answer;
  } catch (error) {
    if (goOnAfterNo && error instanceof PatchbayError && error.code === 'expired')
      return { accepted: false, data: null };
    throw error;
  }
  const { action, content, approver, reason } = answer;
  const signature = approvers && { approver, ...(reason && { reason }) };
  if (action === 'accept') return { accepted: true, data: schema ? (content ?? {}) : null, ...signature };
  if (goOnAfterNo) return { accepted: false, data: null, ...signature };
  if (approvers) {
    // The question was written for the approvers, so it is not repeated to the caller.
    const refusal = `${approver.name ?? approver.id} did not approve this, so nothing after it was done.`;
    throw new PatchbayError('declined', reason ? `${refusal} Their reason: ${reason}` : refusal);
  }
  const cause = action === 'decline' ? 'The answer was no' : 'The question was dismissed';
  throw new PatchbayError('declined', `${cause}, so nothing after it was done. The question: ${message}`);
}

export interface Sampling {
  prompt: string;
  system?: string;
  maxTokens?: number;
}

export async function sample(
  { prompt, system, maxTokens = 1000 }: Sampling,
  context: StepContext,
  options?: AskOptions,
): Promise<{ text: string; model: string }> {
  const messages = [{ role: 'user', content: { type: 'text', text: prompt } }];
  const request = { method: 'sampling/createMessage', params: { messages, systemPrompt: system, maxTokens } };
  const { content, model } = (await context.host.ask(request, context, options)) as CreateMessageResult;
  const texts = [content].flat().flatMap((block) => (block.type === 'text' ? [block.text] : []));
  return { text: texts.join('\n'), model };
}
