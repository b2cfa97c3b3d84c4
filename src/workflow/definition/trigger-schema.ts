import { z } from 'zod';
import { condition, template, valueMap } from '../steps/fields.ts';
import { EVENT_NAMES } from './trigger-kinds.ts';

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const hmacFields = z.strictObject({
  secret: z.string().min(1).describe('The secret that the sender signs with.'),
  header: z
    .string()
    .regex(HEADER_NAME, 'Write the name of a header, such as X-Hub-Signature-256.')
    .describe('The header that holds the signature, in hex or base64.'),
  algorithm: z.enum(['sha256', 'sha1', 'sha512']).optional().describe('`sha256` by default.'),
  timestamp: z
    .string()
    .regex(HEADER_NAME, 'Write a name, such as X-Slack-Request-Timestamp or t.')
    .optional()
    .describe("The header, or the field in the signature's header, that holds the time of signing."),
  signs: z
    .string()
    .regex(/^[^{}]*\{timestamp\}[^{}]*\{body\}$/, 'Write text that has {timestamp} and ends in {body}.')
    .optional()
    .describe('The text that is signed when there is a `timestamp`. `{timestamp}.{body}` by default.'),
});

export const hmacSchema = hmacFields.refine(({ signs, timestamp }) => signs === undefined || timestamp !== undefined, {
  path: ['signs'],
  message: 'Add "timestamp", which says where the time is sent.',
});

const webhook = z.strictObject({
  hmac: hmacSchema.optional().describe('Checks a signature over the body. Without it, a delivery needs a key.'),
  id: template
    .optional()
    .describe('A header, or an expression on `event`. An id that was seen before does not run again.'),
  repeats: z.boolean().optional().describe('Runs a signed body again when it comes again, which lets it be replayed.'),
});

const patterns = z.array(z.string().min(1)).min(1);

export const triggerSchema = z.strictObject({
  description: z.string().optional(),
  schedule: z.string().optional().describe('A cron line: five fields, or six with seconds first.'),
  timezone: z.string().optional().describe('The time zone of the schedule, such as `Asia/Shanghai`. UTC by default.'),
  catchUp: z.boolean().default(true).describe('Runs once for the times that were missed.'),
  webhook: z
    .union([z.literal(true), webhook])
    .optional()
    .describe('Runs on a POST to `/s/<id>/hooks/<name>`.'),
  on: z.enum(EVENT_NAMES).optional().describe('The event that it runs on.'),
  servers: patterns.optional().describe('Whose events it hears, with `*` for any characters. By default its own.'),
  tools: patterns.optional().describe('Hears only of these tools, with `*` for any characters.'),
  after: z.int().positive().optional().describe('How many failures in a row count as failing. 3 by default.'),
  if: condition.optional().describe('Runs only when this is true. It may read `event`.'),
  tool: z.string().min(1).describe('The tool of this file that it runs.'),
  args: valueMap.optional().describe("The tool's arguments. They may read `event`."),
  disabled: z.boolean().optional().describe('Keeps the trigger but never fires it.'),
});

export type TriggerSettings = z.output<typeof triggerSchema>;
export type HmacSettings = z.output<typeof hmacSchema>;
