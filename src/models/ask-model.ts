import type { LanguageModelV3Prompt } from '@ai-sdk/provider';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import { parseJson, writeJson } from '../base/exact-json.ts';
import type { ModelPrompt } from '../workflow/engine/run-host.ts';
import type { StepContext } from '../workflow/engine/step-context.ts';
import { lazyValidator, type Validator } from '../workflow/json-schema/schema-validator.ts';
import { type ModelHost, openModel } from './model.ts';
import { CUT_REPLY, joinParts, requestReply } from './request-reply.ts';
import { addTokens, NO_TOKENS, type TokenUse } from './token-use.ts';

const validators = new WeakMap<PlainObject, Validator>();
/** Attempts that gave an unusable answer were paid for too. */
const spent = new WeakMap<StepContext, TokenUse>();

/** One attempt of an `llm` step. */
export async function askModel(
  host: ModelHost,
  { output, ...words }: ModelPrompt,
  context: StepContext,
): Promise<{ text: string; data: unknown }> {
  const model = await openModel(host, context.allowance);
  // Only the run knows which ordinary words are its own servers' passwords.
  const { prompt, system } = context.host.masked(words);
  // Providers that enforce a schema each accept a different subset of JSON Schema; words work for all of it.
  const format = output && `Answer with JSON alone, which fits this JSON Schema: ${writeJson(output)}`;
  const instructions = [system, format].filter(Boolean).join('\n\n');
  const messages: LanguageModelV3Prompt = [{ role: 'user', content: [{ type: 'text', text: prompt }] }];
  if (instructions) messages.unshift({ role: 'system', content: instructions });
  const responseFormat = output?.type === 'object' ? ({ type: 'json' } as const) : undefined;
  const reply = await requestReply(model, { prompt: messages, responseFormat }, context.cancellation);
  const usage = addTokens(spent.get(context) ?? NO_TOKENS, reply.usage);
  spent.set(context, usage);
  context.trace.note({ model: model.api.modelId, usage });
  if (reply.cut) throw new PatchbayError('limit_exceeded', CUT_REPLY);
  const text = joinParts(reply.parts, 'text');
  return { text, data: output ? dataIn(text, output) : null };
}

function dataIn(text: string, schema: PlainObject): unknown {
  const unfit = (fault: string): PatchbayError =>
    new PatchbayError(
      'invalid_output',
      `The model's answer does not fit "output": ${fault}. Make the prompt clearer, or the schema simpler.`,
      { retry: 'transient', details: { text } },
    );
  let data: unknown;
  try {
    data = parseJson(text.trim().replace(/^```(?:json)?(.*)```$/s, '$1'));
  } catch (error) {
    throw unfit(`it is not JSON (${messageOf(error)})`);
  }
  const validate = validators.get(schema) ?? lazyValidator(schema);
  validators.set(schema, validate);
  const faults = validate(data);
  if (faults) throw unfit(faults.join('; '));
  return data;
}
