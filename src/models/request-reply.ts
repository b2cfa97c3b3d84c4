import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import { formatDuration } from '../base/quantities.ts';
import { unmarkNumbers } from './long-numbers.ts';
import { type Model, replyTooLarge } from './model.ts';
import { modelFailure } from './model-failure.ts';
import { OwnFields } from './own-fields.ts';
import { type ModelRequest, prepareRequest } from './prepare-request.ts';
import type { TokenUse } from './token-use.ts';

/** `providerMetadata` holds what must go back with the part, such as the signature of reasoning. */
export type ReplyPart = Extract<LanguageModelV3Content, { type: 'text' | 'reasoning' | 'tool-call' }>;

/** All of a reply that a later request sends back. */
export interface Replayable {
  parts: ReplyPart[];
  /** The provider's own fields of the message as a whole. */
  providerMetadata?: SharedV3ProviderMetadata;
  /** What the provider's fields are good for: see `prepareRequest`. */
  binding?: string;
}

export interface ModelReply extends Replayable {
  usage: TokenUse;
  /** It reached the most tokens that a reply may have. */
  cut: boolean;
}

type OnText = (type: 'text' | 'reasoning', text: string) => void;
type Generated = Pick<LanguageModelV3GenerateResult, 'content' | 'finishReason' | 'usage' | 'response'>;

/** DeepSeek reports these inside a successful reply. */
const INTERRUPTIONS = ['insufficient_system_resource', 'aborted'];

export const CUT_REPLY = "The model's reply was cut at its length limit. Raise model.maxTokens in patchbay.yaml.";

export const joinParts = (parts: readonly ReplyPart[], type: 'text' | 'reasoning'): string =>
  parts.map((part) => (part.type === type ? part.text : '')).join('');

/** One attempt at one reply. */
export async function requestReply(
  model: Model,
  given: ModelRequest,
  cancellation: Cancellation,
  onText: OnText = () => {},
): Promise<ModelReply> {
  const { api, provider, settings, limits, allowance } = model;
  const { request, binding } = prepareRequest(model, given);
  const ownFields = provider.addsFields ? new OwnFields() : undefined;
  const attempt = new Cancellation();
  const unlink = cancellation.onCancel((reason) => attempt.cancel(reason));
  // Keep-alive comments never get this far, so only real data puts it off.
  const silence = setTimeout(() => {
    const cause = `${provider.label} sent nothing for ${formatDuration(settings.timeout)}.`;
    attempt.cancel(new PatchbayError('timeout', `${cause} Try again, or raise model.timeout in patchbay.yaml.`));
  }, settings.timeout);
  let received = 0;
  const onPart = (part: LanguageModelV3StreamPart): void => {
    if (part.type === 'raw') ownFields?.read(part.rawValue);
    else silence.refresh();
    const bytes = 'delta' in part ? Buffer.byteLength(part.delta) : 0;
    received += bytes;
    if (received > limits.reply) throw replyTooLarge(limits.reply);
    // A part that is not a piece of text, such as a whole call or a signature, is kept as it is.
    if (part.type !== 'raw' && part.type !== 'error') allowance.take(bytes || JSON.stringify(part).length);
    if (part.type === 'text-delta' && part.delta) onText('text', part.delta);
    if (part.type === 'reasoning-delta' && part.delta) onText('reasoning', part.delta);
  };
  const options: LanguageModelV3CallOptions = {
    ...request,
    maxOutputTokens: settings.maxTokens,
    providerOptions: { [provider.optionsKey]: { ...provider.options, ...settings.options } },
    abortSignal: attempt.signal,
    includeRawChunks: !!ownFields,
  };
  try {
    const generated = settings.stream
      ? await gather((await api.doStream(options)).stream, onPart)
      : await api.doGenerate(options);
    const reply = checked(generated, model);
    if (!settings.stream) {
      ownFields?.read(generated.response?.body);
      for (const part of reply.parts) if (part.type !== 'tool-call') onText(part.type, part.text);
    }
    for (const [position, call] of reply.parts.filter((part) => part.type === 'tool-call').entries()) {
      call.input = unmarkNumbers(call.input);
      if (ownFields) call.providerMetadata = ownFields.ofCall(call.toolCallId, position);
    }
    return { ...reply, providerMetadata: ownFields?.ofMessage(), binding };
  } catch (thrown) {
    throw attempt.reason ?? modelFailure(thrown, model);
  } finally {
    clearTimeout(silence);
    unlink();
  }
}

async function gather(
  stream: ReadableStream<LanguageModelV3StreamPart>,
  onPart: (part: LanguageModelV3StreamPart) => void,
): Promise<Generated> {
  const content: ReplyPart[] = [];
  const open = new Map<string, { text: string; providerMetadata?: SharedV3ProviderMetadata }>();
  for await (const part of stream) {
    onPart(part);
    switch (part.type) {
      case 'text-start':
      case 'reasoning-start': {
        const type = part.type === 'text-start' ? 'text' : 'reasoning';
        const block = { type, text: '', providerMetadata: part.providerMetadata } as const;
        content.push(block);
        open.set(`${type} ${part.id}`, block);
        break;
      }
      case 'text-delta':
      case 'text-end':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const block = open.get(`${part.type.split('-')[0]} ${part.id}`);
        if (block && 'delta' in part) block.text += part.delta;
        if (block && part.providerMetadata) block.providerMetadata = part.providerMetadata;
        break;
      }
      case 'tool-call':
        content.push(part);
        break;
      case 'error':
        throw part.error;
      case 'finish':
        return { content, finishReason: part.finishReason, usage: part.usage };
    }
  }
  throw new Error('it ended early');
}

function checked({ content, finishReason: { unified, raw }, usage }: Generated, { provider }: Model): ModelReply {
  if (unified === 'content-filter') {
    throw new PatchbayError('model_error', `${provider.label} withheld its reply (${raw}). Reword the request.`);
  }
  const unfinished = unified === 'error' || (unified === 'other' && !raw) || INTERRUPTIONS.includes(raw ?? '');
  if (unfinished) throw new Error(raw ?? 'it ended early');
  return {
    parts: content.filter((part) => part.type === 'text' || part.type === 'reasoning' || part.type === 'tool-call'),
    cut: unified === 'length',
    usage: {
      inputTokens: usage.inputTokens.total ?? 0,
      outputTokens: usage.outputTokens.total ?? 0,
      cachedTokens: usage.inputTokens.cacheRead ?? 0,
      reasoningTokens: usage.outputTokens.reasoning ?? 0,
    },
  };
}
