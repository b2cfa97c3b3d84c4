import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import type { StepBuilder } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import type { Scope } from '../../expression/types.ts';

export const numberSetting = z.union([z.int(), z.string()]).meta({ field: 'value' });

/** Evaluates a step's settings and checks their values. Models often send null or "" for what they mean to leave out. */
export function compileInput<Input>(
  settings: PlainObject,
  values: z.ZodType<Input>,
  build: StepBuilder,
): (scope: Scope) => Input {
  const evaluate = compileValue(settings, build.site());
  return (scope) => {
    const given = Object.entries(evaluate(scope) as PlainObject).filter(([, value]) => value !== null && value !== '');
    const { data, error } = values.safeParse(Object.fromEntries(given));
    if (!error) return data;
    throw new PatchbayError(
      'invalid_arguments',
      error.issues.map(({ path, message }) => `"${path.join('.')}" ${message}.`).join(' '),
    );
  };
}

export const textValue = z.string('must be text, and not empty').max(2000, 'must have at most 2000 characters');

export function wholeNumber(least: number, most?: number) {
  const error = most ? `must be a whole number from ${least} to ${most}` : `must be a whole number, ${least} or more`;
  return z
    .int(error)
    .min(least, error)
    .max(most ?? Number.MAX_SAFE_INTEGER, error);
}
