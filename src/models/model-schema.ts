import { z } from 'zod';
import { timerDuration } from '../base/quantities.ts';
import { REFERENCE_PATTERN } from '../base/server-id.ts';

const count = z.int().positive();

const url = z
  .url({ protocol: /^https?$/, error: 'Write an address such as http://localhost:11434/v1.' })
  .describe("The API's base address.");

// A name and not an expression, so that the workspace still loads while the variable is unset.
const keyVariable = z
  .string()
  .regex(/^[A-Z_][A-Z0-9_]*$/, 'Write the name of a variable, such as MODEL_API_KEY, and put the key in .env.')
  .optional()
  .describe('The variable that holds the key.');

const modelSchema = z
  .strictObject({
    provider: z.enum(['deepseek', 'openai', 'anthropic', 'openai-compatible']).default('deepseek'),
    name: z.string().min(1).optional().describe("The model's name. Each provider but openai-compatible has a default."),
    url: url.optional(),
    keyVariable,
    timeout: timerDuration.prefault('2m').describe('The longest that the model may send nothing.'),
    maxTokens: count.optional().describe('The longest reply.'),
    stream: z.boolean().default(true).describe('Turn it off for a server that cannot stream tool calls.'),
    options: z.record(z.string(), z.json()).default({}).describe("Options of the provider's AI SDK package."),
  })
  .refine((model) => model.provider !== 'openai-compatible' || (model.url && model.name), {
    error: 'The provider openai-compatible needs "url" and "name".',
  });

const embeddingsSchema = z
  .strictObject({
    provider: z.literal('openai-compatible').optional().describe('The only one there is. OpenAI and Ollama speak it.'),
    url,
    name: z.string().min(1).describe("The model's name."),
    keyVariable,
    timeout: timerDuration.prefault('1m').describe('The longest that a request may take.'),
  })
  .describe('An OpenAI-compatible model that adds search by meaning. It is sent the text that is searched.');

const chatSchema = z.strictObject({
  system: z.string().optional().describe('More instructions for the model.'),
  turns: count.default(5).describe('How many turns the model sees, counting the current one.'),
  rounds: count.default(10).describe('How many times in one turn the model may call tools.'),
  allow: z
    .array(z.string().regex(REFERENCE_PATTERN, 'Write it as <server>/<tool>; * stands for any characters.'))
    .default([])
    .describe('Tools that may change something and still run without a yes.'),
});

export type ModelSettings = z.output<typeof modelSchema>;
export type EmbeddingsSettings = z.output<typeof embeddingsSchema>;

/** The keys of patchbay.yaml that concern the model and the chat. */
export const modelSettingFields = {
  model: modelSchema.prefault({}),
  embeddings: embeddingsSchema.optional(),
  chat: chatSchema.prefault({}),
};
