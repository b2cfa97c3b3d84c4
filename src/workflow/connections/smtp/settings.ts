import { z } from 'zod';

const text = z.union([z.string(), z.number()]).transform(String);

export const smtpSettings = z.strictObject({
  smtp: z
    .string()
    .regex(/^smtps?:\/\//, 'Write smtp://host:587, or smtps://host:465.')
    .describe('Its URL: `smtp://host:587` for STARTTLS, or `smtps://host:465`.'),
  username: text.optional().describe('The user name, unless the URL has it.'),
  password: text.optional().describe('The password, unless the URL has it.'),
  from: z
    .string()
    .optional()
    .describe('The sender, such as `Reports <reports@example.com>`. By default the user name.'),
  startTls: z.boolean().optional().describe('`false` sends in the clear. STARTTLS is required, except on loopback.'),
  ca: z.string().optional().describe('A private certificate authority to trust: a PEM file, or PEM text.'),
});

export type SmtpSettings = z.output<typeof smtpSettings>;
