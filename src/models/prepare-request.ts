import { createHash } from 'node:crypto';
import type { LanguageModelV3CallOptions, LanguageModelV3Message } from '@ai-sdk/provider';
import { isPlainObject } from '../base/exact-json.ts';
import type { Mask, Secrets } from '../base/secrets.ts';
import { mapValues } from './field-names.ts';
import { markNumbers, unmarkNumbers } from './long-numbers.ts';
import type { Model } from './model.ts';

/** An earlier reply comes with the `binding` that it was given. */
export type ModelMessage = LanguageModelV3Message & { binding?: string };

export interface ModelRequest extends Pick<LanguageModelV3CallOptions, 'tools' | 'toolChoice' | 'responseFormat'> {
  prompt: ModelMessage[];
}

const KEYWORDS = ['type', 'required', 'format', '$ref'];

type Reply = Extract<LanguageModelV3Message, { role: 'assistant' }>;

/** A password that is an ordinary word is masked in what its own server gives. Anywhere else it is just that word. */
export const maskForModel = (secrets: Secrets): Mask => secrets.maskFor([]);

/**
 * The request as it may leave, and the `binding` of the reply to it: a hash of all that the reply's signatures depend
 * on. That is the model, and for Claude also the tools and every message before. A reply whose binding no longer
 * holds goes back without its signed parts, for which the API would refuse the whole request.
 */
export function prepareRequest(model: Model, request: ModelRequest): { request: ModelRequest; binding: string } {
  const { api, bindsReasoning } = model;
  const mask = maskForModel(model.secrets);
  const tools = request.tools?.map((tool) => ({ ...markNumbers(maskTexts(tool, mask)), name: tool.name }));
  const hash = createHash('sha256').update(`${api.provider} ${api.modelId}`);
  const bindTo = (value: unknown): unknown => bindsReasoning && hash.update(unmarkNumbers(JSON.stringify(value)));
  const binding = (): string => hash.copy().digest('base64url');
  bindTo(tools ?? []);
  const prompt = request.prompt.map(({ binding: given, ...whole }) => {
    let message = markNumbers(masked(whole, mask));
    if (message.role === 'assistant') message = given === binding() ? signed(message) : unsigned(message);
    bindTo(message);
    return message;
  });
  return { request: { ...request, prompt, tools }, binding: binding() };
}

/** Reasoning and a provider's own fields are signed, and came from the provider in the first place. */
function masked(message: LanguageModelV3Message, mask: Mask): LanguageModelV3Message {
  if (message.role === 'system') return { ...message, content: mask.text(message.content) };
  const content = message.content.map((part) => {
    if (part.type === 'text') return { ...part, text: mask.text(part.text) };
    if (part.type === 'tool-call') return { ...part, input: maskTexts(part.input, mask) };
    return part.type === 'tool-result' ? { ...part, output: maskTexts(part.output, mask) } : part;
  });
  return { ...message, content } as LanguageModelV3Message;
}

/** Names and keywords stay, since the API would refuse a label in their place. */
function maskTexts<Value>(value: Value, mask: Mask): Value {
  if (typeof value === 'string') return mask.text(value) as Value;
  if (Array.isArray(value)) return value.map((item) => maskTexts(item, mask)) as Value;
  if (!isPlainObject(value)) return value;
  return mapValues(value, (inner, key) =>
    KEYWORDS.includes(key) && !isPlainObject(inner) ? inner : maskTexts(inner, mask),
  ) as Value;
}

/** A server that calls its reasoning `reasoning` may refuse the `reasoning_content` that the package would add. */
function signed(reply: Reply): Reply {
  if (reply.providerOptions?.openaiCompatible?.reasoning === undefined) return reply;
  return { ...reply, content: reply.content.filter((part) => part.type !== 'reasoning') };
}

/** The text of the reasoning stays, since DeepSeek wants it. A package whose API takes only signed reasoning drops it. */
function unsigned({ content }: Reply): Reply {
  return { role: 'assistant', content: content.map(({ providerOptions: _signature, ...part }) => part) };
}
