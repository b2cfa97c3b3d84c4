import { z } from 'zod';
import { defineStep } from '../../engine/step-kind.ts';
import { compileCondition } from '../../expression/template.ts';
import { condition, stepList } from '../fields.ts';

export const switchStep = defineStep({
  name: 'switch',
  summary: 'Runs the first branch whose condition is true.',
  output: "The taken branch's value, or `null` when none is taken.",
  example: `switch:
  - when: \${{ args.amount > 1000 }}
    steps:
      - set: needs review
  - else:
      - set: approved`,
  settings: z
    .array(
      z.union([
        z.strictObject({
          when: condition.describe('The condition.'),
          steps: stepList.describe('The steps to run when it is true.'),
        }),
        z.strictObject({ else: stepList.describe('The steps to run when no condition is true.') }),
      ]),
    )
    .min(1, 'Give it at least one branch.'),
  display: {
    label: 'Switch',
    icon: 'split',
    color: 'amber',
    labels: { switch: 'Branches' },
    zh: {
      label: '条件分支',
      summary: '执行第一个条件成立的分支。',
      fields: { switch: ['分支'], when: ['当', '此分支的条件。'], else: ['否则'] },
    },
  },
  reach: 'local',
  blocks: { exclusive: true },
  compile(settings, build) {
    const branches = settings.map((branch, index) => {
      if ('steps' in branch) {
        const applies = compileCondition(branch.when, build.site(index, 'when'));
        return { applies, block: build.block(branch.steps, [index, 'steps']) };
      }
      if (index < settings.length - 1)
        build.problem([index], 'Branches after "else" can never run.', 'Put "else" last.');
      return { applies: () => true, block: build.block(branch.else, [index, 'else']) };
    });
    return {
      effect: 'none',
      input(scope) {
        const index = branches.findIndex(({ applies }) => applies(scope));
        return { branch: index < 0 ? null : index };
      },
      run({ branch }, context) {
        const taken = branch === null ? undefined : branches[branch];
        return taken ? context.runBlock(taken.block) : null;
      },
    };
  },
});
