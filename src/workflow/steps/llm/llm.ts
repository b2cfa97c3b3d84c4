import { z } from 'zod';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const llmStep = defineStep({
  name: 'llm',
  summary: "Asks the workspace's model.",
  output: '`text`, and `data` when there is an `output` schema.',
  example: `id: summary
llm:
  system: Answer in one sentence.
  prompt: Summarise \${{ args.text }}`,
  settings: z.strictObject({
    prompt: template.describe('The question.'),
    system: template.optional().describe('Instructions for the model.'),
    output: z
      .looseObject({})
      .meta({ field: 'jsonSchema' })
      .optional()
      .describe('A JSON Schema that the answer must fit.'),
  }),
  display: {
    label: 'Ask a model',
    icon: 'sparkles',
    color: 'blue',
    subtitle: ['prompt'],
    zh: {
      label: '询问模型',
      summary: '向工作区配置的模型提问。',
      fields: {
        prompt: ['问题', '向模型提出的问题。'],
        system: ['系统提示词', '给模型的指示。'],
        output: ['输出 Schema', '回答必须符合的 JSON Schema。'],
      },
    },
  },
  needsAdmin: false,
  replay: { defaults: { text: '', data: null } },
  compile(settings, build) {
    const prompt = compileText(settings.prompt, build.site('prompt'));
    const system = settings.system === undefined ? undefined : compileText(settings.system, build.site('system'));
    return {
      effect: 'read',
      derives: true,
      input: (scope) => ({ prompt: prompt(scope), system: system?.(scope), output: settings.output }),
      run: (input, context) => context.host.askModel(input, context),
    };
  },
});
