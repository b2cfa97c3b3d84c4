import { z } from 'zod';
import { duration, timerDuration } from '../../base/quantities.ts';
import { condition } from '../steps/fields.ts';

const times = z.int().min(0).max(20);

/** The settings that a step of any kind may have beside its kind key. */
export const commonStepSettings = z.object({
  id: z
    .string()
    .regex(
      /^(?!__proto__$)[^\s!-/:-@[-^`{-~0-9][^\s!-,./:-@[-^`{-~]*$/,
      'Use letters, digits and _, starting with a letter.',
    )
    .optional()
    .describe('Lets later steps read the output as `steps.<id>`.'),
  if: condition.optional().describe('The step is skipped, with the output `null`, unless this is true.'),
  timeout: timerDuration.optional().describe('The longest that the step may take, retries included.'),
  retry: z
    .union([z.boolean(), times, z.strictObject({ times: times.optional(), delay: timerDuration.optional() })])
    .optional()
    .describe('`false`, a number of retries, or `{times, delay}`. By default 3, after 500, 1000 and 1500 ms.'),
  cache: z
    .union([duration, z.strictObject({ for: duration, shared: z.boolean().optional() })])
    .optional()
    .describe('Reuses the output for the same input and caller. `{for, shared: true}` shares it between callers.'),
  onError: z.enum(['stop', 'continue']).optional().describe('With `continue`, a failure gives the output `{error}`.'),
  readOnly: z.boolean().optional().describe('The step changes nothing, though it looks like a write (a POST search).'),
  idempotent: z.boolean().optional().describe('The write is safe to repeat, so it may be retried.'),
});

export type CommonStepSettings = z.output<typeof commonStepSettings>;
