import { z } from 'zod';
import { isPlainObject } from '../../../base/exact-json.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText, compileValue } from '../../expression/template.ts';
import { template } from '../fields.ts';

const amount = z.union([z.number(), template]);
const numberOrAbsent = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

export const progressStep = defineStep({
  name: 'progress',
  summary: 'Tells the client how the run is going.',
  output: 'None.',
  example: 'progress: Fetching the orders',
  settings: z.union([
    template.describe('The message.'),
    z.strictObject({
      message: template.optional().describe('The message.'),
      progress: amount.optional().describe('How much is done. By default it counts the messages.'),
      total: amount.optional().describe('How much there is to do.'),
    }),
  ]),
  display: {
    label: 'Report progress',
    icon: 'gauge',
    subtitle: ['message'],
    zh: {
      label: '报告进度',
      summary: '向客户端报告运行进度。',
      fields: {
        progress: ['进度', '报告给客户端的消息或已完成的数量。'],
        message: ['消息', '报告给客户端的消息。'],
        total: ['总量', '总共要完成的数量。'],
      },
    },
  },
  reach: 'local',
  usesClient: true,
  compile(settings, build) {
    const long = isPlainObject(settings) ? settings : { message: settings };
    const message = long.message && compileText(long.message, build.site(...(long === settings ? ['message'] : [])));
    const progress = compileValue(long.progress ?? null, build.site('progress'));
    const total = compileValue(long.total ?? null, build.site('total'));
    return {
      effect: 'none',
      silent: true,
      input: (scope) => ({
        message: message ? message(scope) : undefined,
        progress: numberOrAbsent(progress(scope)),
        total: numberOrAbsent(total(scope)),
      }),
      run: (input, context) => context.host.progress(input),
    };
  },
});
