import { onTestFinished } from 'vitest';
import { z } from 'zod';
import { defineStep } from '../../src/workflow/engine/step-kind.ts';
import { compileText } from '../../src/workflow/expression/template.ts';
import { stepList, template } from '../../src/workflow/steps/fields.ts';
import { stepKinds } from '../../src/workflow/steps/kinds.ts';

const documented = { output: 'Text.', example: '' };

/** It says nothing of itself, not even its effect. */
const fax = defineStep({
  ...documented,
  name: 'fax',
  summary: 'Sends a fax.',
  settings: z.strictObject({ to: template }),
  compile: ({ to }, build) => ({ input: compileText(to, build.site('to')), run: (number) => `sent to ${number}` }),
});

const shout = defineStep({
  ...documented,
  name: 'shout',
  summary: 'Puts text in capitals.',
  settings: z.strictObject({ volume: z.int().optional(), text: template.describe('What to shout.') }),
  reach: 'local',
  display: {
    label: 'Shout it',
    icon: 'mail',
    color: 'red',
    subtitle: ['text'],
    zh: { label: '大声说', summary: '把文本转为大写。', fields: { text: ['内容', '要大声说的话。'] } },
  },
  warnings: ({ volume }) => (volume > 10 ? [{ path: ['volume'], message: 'That is loud.', remedy: 'Lower it.' }] : []),
  compile: ({ text }, build) => ({
    effect: 'none',
    input: compileText(text, build.site('text')),
    run: (input) => input.toUpperCase(),
  }),
});

const given = defineStep({
  ...documented,
  name: 'given',
  summary: 'Runs steps with a name for 42.',
  settings: z.strictObject({ called: z.string(), steps: stepList }),
  reach: 'local',
  blocks: { variable: 'called' },
  compile({ called, steps }, build) {
    const block = build.block(steps, ['steps']);
    return {
      effect: 'none',
      input: () => null,
      run: (_input, context) => context.runBlock(block, { scope: { ...context.scope, [called]: 42 } }),
    };
  },
});

/** Adds three kinds to the one list for the length of a test, and touches nothing else. */
export function addKinds() {
  const count = stepKinds.length;
  stepKinds.push(fax, shout, given);
  onTestFinished(() => void stepKinds.splice(count));
}

export const OFFICE = `tools:
  send:
    steps:
      - fax: { to: '555' }
  greet:
    steps:
      - given:
          called: answer
          steps:
            - id: loud
              shout:
                volume: 11
                text: it is \${{ answer }}
`;
