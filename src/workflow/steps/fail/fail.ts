import { z } from 'zod';
import { PatchbayError } from '../../../base/errors.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileText } from '../../expression/template.ts';
import { template } from '../fields.ts';

export const failStep = defineStep({
  name: 'fail',
  summary: 'Ends the run as a tool error.',
  output: 'None.',
  example: `if: \${{ args.quantity > 100 }}
fail: Orders above 100 need a quote.`,
  settings: z.union([
    template.describe('What the caller is told.'),
    z.strictObject({
      message: template.describe('What the caller is told.'),
      status: z.int().min(400).max(599).optional().describe('The HTTP status of the answer to a plain `query`.'),
    }),
  ]),
  display: {
    label: 'Fail',
    icon: 'octagon-x',
    color: 'red',
    subtitle: ['message'],
    labels: { fail: 'Error' },
    zh: {
      label: '报错',
      summary: '以工具错误结束运行。',
      fields: {
        fail: ['错误', '告知调用方的内容。'],
        message: ['消息', '告知调用方的内容。'],
        status: ['状态码', '回答普通 `query` 请求时使用的 HTTP 状态码。'],
      },
    },
  },
  reach: 'local',
  compile(settings, build) {
    const short = typeof settings === 'string';
    return {
      effect: 'none',
      input: short ? compileText(settings, build.site()) : compileText(settings.message, build.site('message')),
      run(message: string) {
        throw new PatchbayError('failed', message, { status: short ? undefined : settings.status });
      },
    };
  },
});
