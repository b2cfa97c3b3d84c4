import { z } from 'zod';
import type { Caller } from '../../base/caller.ts';
import { timerDuration } from '../../base/quantities.ts';

const names = z.array(z.string().min(1));

/** The characters that OAuth allows, so that a scope can stand in a header. */
export const scopeName = z.string().regex(/^[!#-[\]-~]+$/, 'A scope has no spaces, quotes or backslashes.');

const allow = z
  .strictObject({
    keys: names.optional().describe('Names of keys.'),
    users: names.optional().describe('Email addresses, with `*` for any characters.'),
    groups: names.optional().describe('Groups of accounts, keys or tokens.'),
    scopes: z.array(scopeName).optional().describe('Scopes. `orders` covers `orders:read`.'),
  })
  .describe('Only callers who match one of these may use it.');

const oneLimit = z
  .strictObject({
    calls: z.int().positive().optional().describe('The most calls in each period.'),
    per: timerDuration
      .refine((milliseconds) => milliseconds >= 1000, 'Use at least 1s.')
      .optional()
      .describe('The period; 1m by default.'),
    concurrent: z.int().positive().optional().describe('The most calls at once.'),
    shared: z.boolean().optional().describe('Counts all callers together, in place of each one apart.'),
  })
  .refine(({ calls, per, concurrent }) => calls ?? (!per && concurrent), 'Give "calls", "concurrent" or both.');

export const rateLimitSchema = z.union([oneLimit, z.array(oneLimit)]);

/** What a server, a tool, a resource or a prompt may say about its use. */
export const accessRuleFields = {
  allow: allow.optional(),
  rateLimit: rateLimitSchema.optional().describe('How often, and how many at once, each caller may call.'),
  sensitive: names.optional().describe('Names of fields whose values are masked in records.'),
};

const accessRules = z.strictObject(accessRuleFields);

const namesIn = (rule: AllowRule): string[] => Object.values(rule).flatMap((list) => list ?? []);

export const approversSchema = allow
  .refine((rule) => namesIn(rule).length > 0, 'Nobody could answer. Name "users", "groups", "keys" or "scopes".')
  .refine(
    (rule) => !namesIn(rule).some((name) => name.includes('${{')),
    'Approvers cannot be an expression. To choose them by a value, write one question for each, with an "if".',
  )
  .describe('Only a person who matches one of these can answer, and never the caller.');

export const approversIn = (confirm: Confirm | undefined): AllowRule | undefined =>
  typeof confirm === 'object' ? confirm.approvers : undefined;

export const confirmSchema = z
  .union([z.boolean(), z.strictObject({ approvers: approversSchema })])
  .describe('Shows the arguments to the person, or to `approvers`, and runs only after a yes.');

export const pickSchema = names
  .min(1)
  .describe('Keeps only these fields of the result, or of each of its items, such as `user.login`.');

const toolRule = z.strictObject({
  ...accessRuleFields,
  confirm: confirmSchema.optional(),
  description: z.string().optional().describe("Given to the model in place of the tool's own."),
  hidden: z.boolean().optional().describe('No client can find or call it. A `call` step still can.'),
  pick: pickSchema.optional(),
});

export const serverAccessFields = {
  ...accessRuleFields,
  toolRules: z
    .record(z.string().min(1), toolRule)
    .optional()
    .describe('Rules for tools by name, with `*` for any characters: for hosted tools, or many at once.'),
};

export type AllowRule = z.output<typeof allow>;
export type Confirm = z.output<typeof confirmSchema>;
export type RateLimit = z.output<typeof oneLimit>;
export type AccessRules = z.output<typeof accessRules>;
export type ToolRule = z.output<typeof toolRule>;
export type ServerRules = AccessRules & { toolRules?: Record<string, ToolRule> };

/** A change to how a tool runs, made by `toolRules` or asked for by its caller. */
export type Adjustment = { confirm: Confirm } | { pick: string[]; byCaller?: boolean };

/** A tool, a resource or a prompt, as access rules name it. */
export interface GuardedItem {
  /** Set when callers have lists of their own. Several items may then have one name, and each caller sees one of them. */
  shownTo?(caller: Caller): boolean;
  readonly name: string;
  readonly key: string;
  /** Its entry in the file, if it has one. */
  readonly settings?: object;
}
