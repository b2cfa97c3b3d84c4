import { PatchbayError } from '../../../base/errors.ts';
import { timerDuration } from '../../../base/quantities.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText, hasExpression } from '../../expression/template.ts';
import { template } from '../fields.ts';

const REMEDY = 'Write a duration of at most 24d with its unit, such as 500ms, 30s or 5m.';

export const waitStep = defineStep({
  name: 'wait',
  summary: 'Pauses the run.',
  output: 'None.',
  example: 'wait: 2s',
  settings: template.describe('A duration, such as `500ms` or `${{ args.seconds }}s`.'),
  display: {
    label: 'Wait',
    icon: 'hourglass',
    labels: { wait: 'Duration' },
    placeholders: { wait: '500ms, 30s, 5m…' },
    zh: { label: '等待', summary: '暂停运行。', fields: { wait: ['时长', '如 `500ms` 或 `${{ args.seconds }}s`。'] } },
  },
  reach: 'local',
  waits: true,
  replay: { skip: true },
  compile(text, build) {
    if (!hasExpression(text) && !timerDuration.safeParse(text).success) {
      build.problem([], `"${text}" is not a duration.`, REMEDY);
    }
    return {
      effect: 'none',
      silent: true,
      keepsInput: true,
      input: compileText(text, build.site()),
      run(duration, context) {
        const { data: milliseconds } = timerDuration.safeParse(duration);
        // A run that resumes after a restart waits only for the rest.
        const waited = context.firstBeganAt === undefined ? 0 : Date.now() - context.firstBeganAt;
        if (milliseconds !== undefined) return context.cancellation.sleep(Math.max(0, milliseconds - waited));
        throw new PatchbayError('expression_error', `"${duration}" is not a duration. ${REMEDY}`);
      },
    };
  },
});
