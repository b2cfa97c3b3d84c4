import { z } from 'zod';
import { duration } from '../../base/quantities.ts';
import { TOOL_REFERENCE } from '../../base/server-id.ts';
import { anyValue, stepList, template } from '../steps/fields.ts';
import { accessRuleFields, confirmSchema, pickSchema, serverAccessFields } from './rule-schema.ts';

const jsonSchema = z.record(z.string(), z.unknown()).meta({ field: 'jsonSchema' });

const described = {
  title: z.string().optional().describe('The name that people see.'),
  description: z.string().optional().describe('Tells the model what it is for and when to use it.'),
};

const steps = stepList.optional().describe('The workflow, in the order that it runs.');

export const clientCache = z.union([duration, z.strictObject({ for: duration, shared: z.boolean().optional() })]);
const SHARED = '`{for, shared: true}` lets a cache share it between callers.';

export const toolSchema = z.strictObject({
  ...described,
  input: jsonSchema.optional().describe('The JSON Schema of the arguments, published as written.'),
  output: jsonSchema.optional().describe('The JSON Schema that the result must fit.'),
  returns: z
    .string()
    .optional()
    .describe('In place of `output`: the result as a TypeScript type, which is not checked.'),
  annotations: z
    .strictObject({
      title: z.string().optional(),
      readOnlyHint: z.boolean().optional(),
      destructiveHint: z.boolean().optional(),
      idempotentHint: z.boolean().optional(),
      openWorldHint: z.boolean().optional(),
    })
    .optional()
    .describe('Hints for clients. Those left out are worked out from the steps.'),
  confirm: confirmSchema.optional(),
  task: z
    .union([z.boolean(), z.literal('required')])
    .optional()
    .describe('A long run: it has no time limit and survives a restart. `required` refuses clients without tasks.'),
  ...accessRuleFields,
  steps,
  result: anyValue.optional().describe("What the caller gets. By default the last step's value."),
  pick: pickSchema.optional(),
  freeForm: z
    .array(z.string())
    .optional()
    .describe('Fields of the result that hold any JSON. A long number there is labelled, so that it can be sent back.'),
  content: anyValue.optional().describe('In place of `result`: a list of text, image, audio and resource blocks.'),
});

const completion = z
  .union([z.array(z.string()), z.strictObject({ steps, result: anyValue.optional() })])
  .describe('Values to offer as the person types: a list, or steps that give one from `args`.');

export const resourceSchema = z.strictObject({
  ...described,
  uri: z.string().optional().describe('Its address. With `{name}` parts it is a template, and they become `args`.'),
  folder: z.string().optional().describe('In place of steps: a folder whose files are the resources.'),
  mimeType: z.string().optional(),
  clientCache: clientCache.optional().describe(`How long a client may reuse what it has read. ${SHARED}`),
  complete: z.record(z.string(), completion).optional().describe("Completions for the template's parts, by name."),
  ...accessRuleFields,
  steps,
  result: anyValue.optional().describe("The text, or `{blob}` in base64. By default the last step's value."),
});

export const promptSchema = z.strictObject({
  ...described,
  arguments: z
    .record(
      z.string(),
      z.strictObject({
        description: z.string().optional(),
        required: z.boolean().optional(),
        complete: completion.optional(),
      }),
    )
    .optional(),
  ...accessRuleFields,
  steps,
  result: template.optional().describe("The text of one user message. By default the last step's value."),
  messages: anyValue.optional().describe('In place of `result`: a list of `{role, content}`.'),
});

const namedEntries = z.record(z.string().min(1), z.looseObject({}));

/** The top of a server file. The entries of its maps are checked one by one, so that every fault is reported. */
export const serverSchema = z.strictObject({
  name: z.string().optional().describe('The name that people see. By default the id.'),
  description: z.string().optional(),
  instructions: z
    .string()
    .optional()
    .describe('Given to the model when a client connects. By default the description.'),
  access: z.enum(['private', 'public']).optional().describe('A `private` server, the default, needs a key or a token.'),
  ...serverAccessFields,
  disabled: z.boolean().optional().describe('Keeps the file but serves nothing.'),
  coerce: z.boolean().optional().describe('Converts an argument sent as text where its schema leaves no doubt.'),
  discovery: z
    .enum(['code', 'list', 'search'])
    .optional()
    .describe('For many tools: with `search` a model finds and calls them, and with `code` it scripts them.'),
  clientCache: clientCache.optional().describe(`How long a client may reuse one of this server's lists. ${SHARED}`),
  connections: namedEntries.optional(),
  service: z.looseObject({}).optional().describe('Another MCP server whose tools this one hosts.'),
  include: z
    .array(z.string().regex(TOOL_REFERENCE, 'Write <server>/<tool>; the tool may have * in it.'))
    .optional()
    .describe('Tools of other servers, as `<server>/<tool>` with `*` for any characters.'),
  tools: namedEntries.optional(),
  resources: namedEntries.optional(),
  prompts: namedEntries.optional(),
  types: z.record(z.string(), z.string()).optional().describe('TypeScript types by name, for `returns`.'),
  triggers: namedEntries.optional().describe('Start tools of this file on a schedule, a webhook or an event.'),
});

export type ServerSettings = z.output<typeof serverSchema>;
export type ToolSettings = z.output<typeof toolSchema>;
export type ResourceSettings = z.output<typeof resourceSchema>;
export type PromptSettings = z.output<typeof promptSchema>;
export type CompletionSettings = z.output<typeof completion>;
