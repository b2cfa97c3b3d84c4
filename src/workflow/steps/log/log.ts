import { z } from 'zod';
import { LOG_LEVELS } from '../../engine/client-requests.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const logStep = defineStep({
  name: 'log',
  summary: 'Keeps a line in the record, and sends it to a client that has asked for logs of its level.',
  output: 'None.',
  example: 'log: Looking up ${{ args.city }}',
  settings: z.union([
    template.describe('The message.'),
    z.strictObject({
      message: template.describe('The message.'),
      level: z.enum(LOG_LEVELS).optional().describe('By default `info`.'),
    }),
  ]),
  display: {
    label: 'Log',
    icon: 'scroll-text',
    subtitle: ['message'],
    labels: { log: 'Message' },
    zh: {
      label: '写日志',
      summary: '在记录中写一行日志，并发给订阅了该级别的客户端。',
      fields: {
        log: ['消息', '要记录的内容。'],
        message: ['消息', '要记录的内容。'],
        level: ['级别', '默认为 `info`。'],
      },
    },
  },
  reach: 'local',
  usesClient: true,
  compile(settings, build) {
    const short = typeof settings === 'string';
    const { message, level = 'info' } = short ? { message: settings } : settings;
    const text = compileText(message, build.site(...(short ? [] : ['message'])));
    return {
      effect: 'none',
      silent: true,
      input: (scope) => ({ level, message: text(scope) }),
      run: (input, context) => context.host.log({ level, data: input.message }, context),
    };
  },
});
