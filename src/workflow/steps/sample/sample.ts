import { z } from 'zod';
import { type Sampling, sample } from '../../engine/ask-client.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const sampleStep = defineStep({
  name: 'sample',
  summary: "Asks the client's own model. It fails on a client without sampling, which `llm` does not need.",
  output: '`text`, and the `model` that wrote it.',
  example: `sample:
  prompt: Give a title for \${{ args.text }}`,
  settings: z.strictObject({
    prompt: template.describe('What to ask.'),
    system: template.optional().describe('Instructions for the model.'),
    maxTokens: z.int().positive().optional().describe('The longest answer. By default 1000.'),
  }),
  display: {
    label: 'Ask the client’s model',
    icon: 'bot',
    color: 'blue',
    subtitle: ['prompt'],
    zh: {
      label: '询问客户端的模型',
      summary: '向客户端自己的模型提问，客户端不支持采样时会失败。',
      fields: {
        prompt: ['问题', '向模型提出的问题。'],
        system: ['系统提示词', '给模型的指示。'],
        maxTokens: ['最多 token 数', '回答的长度上限，默认为 1000。'],
      },
    },
  },
  usesClient: true,
  waits: true,
  needsAdmin: false,
  replay: { defaults: { text: '', model: '' } },
  compile(settings, build) {
    const prompt = compileText(settings.prompt, build.site('prompt'));
    const system = settings.system === undefined ? undefined : compileText(settings.system, build.site('system'));
    return {
      effect: 'none',
      derives: true,
      input: (scope): Sampling => ({ prompt: prompt(scope), system: system?.(scope), maxTokens: settings.maxTokens }),
      run: (input, context) => sample(input, context),
      value: ({ text }) => text,
    };
  },
});
