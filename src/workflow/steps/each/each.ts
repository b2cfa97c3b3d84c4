import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import { extended } from '../../../base/extended.ts';
import { fanOut } from '../../engine/fan-out.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { stepList, template } from '../fields.ts';

export const eachStep = defineStep({
  name: 'each',
  summary: 'Runs steps for every item of a list.',
  output: "An array of the steps' values, in the list's order.",
  example: `each:
  in: \${{ args.names }}
  as: name
  concurrency: 4
  steps:
    - set: Hello, \${{ name }}`,
  settings: z.strictObject({
    in: z.union([template, z.array(z.unknown())]).describe('The list.'),
    as: z
      .string()
      .regex(
        /^(?!(args|steps|request|caller|env|__proto__)$)[A-Za-z_]\w*$/,
        'Use a plain name of your own, such as "row".',
      )
      .default('item')
      .describe('The name of the current item.'),
    concurrency: z.int().min(1).max(1000).default(1).describe('How many items run at once.'),
    steps: stepList.describe('The steps to run for each item.'),
  }),
  display: {
    label: 'For each',
    icon: 'repeat',
    color: 'amber',
    subtitle: ['in'],
    labels: { in: 'List', as: 'Item name' },
    zh: {
      label: '逐项执行',
      summary: '对列表中的每一项执行步骤。',
      fields: {
        in: ['列表', '要遍历的列表。'],
        as: ['当前项名称', '在内部步骤中用此名称引用当前项。'],
        concurrency: ['并发数', '同时处理多少项。'],
      },
    },
  },
  reach: 'local',
  blocks: { variable: 'as' },
  compile(settings, build) {
    const list = compileValue(settings.in, build.site('in'));
    const block = build.block(settings.steps, ['steps']);
    return {
      effect: 'none',
      concurrent: settings.concurrency > 1,
      input(scope) {
        const items = list(scope);
        if (Array.isArray(items)) return items as unknown[];
        const found = items === undefined || items === null ? 'no value' : `a value of type ${typeof items}`;
        throw new PatchbayError('expression_error', `"in" must give a list, but ${settings.in} gave ${found}.`);
      },
      run: (items, context) =>
        fanOut(items.length, settings.concurrency, context.cancellation, (index, cancellation) => {
          const scope = extended(context.scope, { steps: { ...context.scope.steps }, [settings.as]: items[index] });
          return context.runBlock(block, { scope, cancellation, items: [...context.items, index] });
        }),
    };
  },
});
