import type { CreateMessageResult } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/plain-object.ts';
import { type Answer, type AskOptions, formRequest } from './client-requests.ts';
import type { StepContext } from './step-context.ts';

// Questions for the client's person and the client's model, from a step, a tool's `confirm` or a handler in code.

export interface Asked {
  accepted: boolean;
  data: PlainObject | null;
}

export interface Asking {
  message: string;
  schema?: PlainObject;
}

export async function askPerson(
  { message, schema }: Asking,
  context: StepContext,
  goOnAfterNo = false,
): Promise<Asked> {
  try {
    const { action, content } = (await context.host.ask(formRequest(message, schema), context)) as Answer;
    if (action === 'accept') return { accepted: true, data: schema ? (content ?? {}) : null };
    const cause = action === 'decline' ? 'The answer was no' : 'The question was dismissed';
    throw new PatchbayError('declined', `${cause}, so nothing after it was done. The question: ${message}`);
  } catch (error) {
    const no = error instanceof PatchbayError && (error.code === 'declined' || error.code === 'expired');
    if (no && goOnAfterNo) return { accepted: false, data: null };
    throw error;
  }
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
