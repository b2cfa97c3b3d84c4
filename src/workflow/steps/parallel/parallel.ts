import { z } from 'zod';
import { fanOut } from '../../engine/fan-out.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { stepList } from '../fields.ts';

export const parallelStep = defineStep({
  name: 'parallel',
  summary: 'Runs several lists of steps at once. The first failure stops the others.',
  output: "An object with each branch's value under its name.",
  example: `parallel:
  price:
    - set: 12
  stock:
    - set: 3`,
  settings: z.record(z.string(), stepList).describe('Names, each with a list of steps.'),
  display: {
    label: 'In parallel',
    icon: 'git-fork',
    color: 'amber',
    labels: { parallel: 'Branches' },
    zh: {
      label: '并行',
      summary: '同时执行多组步骤，一组失败则其余停止。',
      fields: { parallel: ['分支', '每个名称对应一组步骤。'] },
    },
  },
  reach: 'local',
  waits: true,
  blocks: {},
  compile(settings, build) {
    const names = Object.keys(settings);
    const blocks = Object.entries(settings).map(([name, steps]) => build.block(steps, [name]));
    return {
      effect: 'none',
      concurrent: true,
      input: () => names,
      async run(_names, context) {
        const values = await fanOut(names.length, names.length, context.cancellation, (index, cancellation) =>
          context.runBlock(blocks[index] ?? [], { cancellation }),
        );
        return Object.fromEntries(names.map((name, index) => [name, values[index]]));
      },
    };
  },
});
