import { defineStep } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { anyValue } from '../fields.ts';

export const setStep = defineStep({
  name: 'set',
  summary: 'Gives a name to a value.',
  output: 'That value.',
  example: `id: order
set:
  customer: \${{ args.email }}
  rush: \${{ args.days < 2 }}`,
  settings: anyValue.describe('Any value, with expressions anywhere in it.'),
  display: {
    label: 'Set a value',
    icon: 'variable',
    labels: { set: 'Value' },
    zh: { label: '设置值', summary: '给一个值起名。', fields: { set: ['值', '任意值，其中任何位置都可以写表达式。'] } },
  },
  reach: 'local',
  compile: (value, build) => ({ effect: 'none', input: compileValue(value, build.site()), run: (input) => input }),
});
