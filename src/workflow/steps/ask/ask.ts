import { z } from 'zod';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { approversSchema } from '../../definition/rule-schema.ts';
import { type Asking, askPerson } from '../../engine/ask-client.ts';
import { defineStep, type StepBuilder } from '../../engine/step-kind.ts';
import { compileText, compileValue } from '../../expression/template.ts';
import { template } from '../fields.ts';

const FIELD_TYPES = ['string', 'number', 'integer', 'boolean', 'array'];

export const askStep = defineStep({
  name: 'ask',
  summary:
    "Asks the person behind the client, or its `approvers`. A no, or no answer within the step's `timeout`, ends the run.",
  output:
    '`accepted`, and `data`: the fields of `schema` as they were filled in. With `approvers`, also `approver` (`id`, `name`, `email`) and `reason`.',
  example: `id: approval
ask:
  message: Refund order \${{ args.order }}?
  schema:
    type: object
    properties:
      reason: { type: string }`,
  settings: z.union([
    template.describe('The question.'),
    z.strictObject({
      message: template.describe('The question.'),
      schema: z
        .record(z.string(), z.unknown())
        .meta({ field: 'jsonSchema' })
        .optional()
        .describe('Fields to fill in: a JSON Schema of text, numbers, booleans and choices. Without it, yes or no.'),
      approvers: approversSchema.optional(),
      onDecline: z
        .enum(['stop', 'continue'])
        .optional()
        .describe('With `continue`, a no or no answer gives `accepted: false`.'),
    }),
  ]),
  display: {
    label: 'Ask the person',
    icon: 'message-circle-question',
    color: 'blue',
    subtitle: ['message'],
    labels: { ask: 'Question' },
    zh: {
      label: '询问用户',
      summary: '向使用客户端的人提问。',
      fields: {
        ask: ['问题', '向用户提出的问题。'],
        message: ['消息', '向用户提出的问题。'],
        schema: ['答复 Schema', '需要用户填写的字段。不填则只回答是或否。'],
        approvers: ['审批人', '只有符合其中一项的人可以答复，调用者本人不能答复。'],
        onDecline: ['被拒绝时', '选 `continue` 时，拒绝或未回答的输出为 `accepted: false`，运行继续。'],
      },
    },
  },
  reach: 'closed',
  usesClient: true,
  waits: true,
  needsAdmin: false,
  replay: { defaults: { accepted: true, data: null, approver: undefined, reason: undefined } },
  compile(settings, build) {
    const short = typeof settings === 'string';
    const { message, schema, approvers, onDecline } = short ? { message: settings } : settings;
    const text = compileText(message, build.site(...(short ? [] : ['message'])));
    if (schema) checkFields(schema, build);
    const fields = schema && compileValue(schema, build.site('schema'));
    return {
      effect: 'none',
      gate: true,
      approvers,
      input: (scope): Asking => ({ message: text(scope), schema: fields?.(scope) as PlainObject | undefined }),
      run: (input, context) => askPerson(input, context, onDecline === 'continue'),
    };
  },
});

/** The protocol lets a client draw only a flat form. */
function checkFields({ type = 'object', properties }: PlainObject, build: StepBuilder): void {
  if (type !== 'object' || !isPlainObject(properties)) {
    const remedy = 'Write "type: object" and list the fields under "properties".';
    build.problem(['schema'], "A question's schema must be the schema of an object.", remedy);
    return;
  }
  for (const [name, field] of Object.entries(properties)) {
    const { type: fieldType, items } = isPlainObject(field) ? field : ({} as PlainObject);
    const choices = isPlainObject(items) && ('enum' in items || 'anyOf' in items);
    if (FIELD_TYPES.includes(fieldType as string) && (fieldType !== 'array' || choices)) continue;
    build.problem(
      ['schema', 'properties', name],
      `Clients cannot show the field "${name}".`,
      'Give it the type string, number, integer or boolean, or make it an array whose "items" have an "enum".',
    );
  }
}
