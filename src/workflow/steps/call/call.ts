import { z } from 'zod';
import type { CalledTool } from '../../engine/run-host.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { compileValue } from '../../expression/template.ts';
import { valueMap } from '../fields.ts';

export const callStep = defineStep({
  name: 'call',
  summary: "Calls another tool, on the author's authority, as a child run with the same `caller`.",
  output: '`text`, `data` (the structured content) and `content`.',
  example: `id: now
call:
  tool: weather/temperature_query
  args:
    city: \${{ args.city }}`,
  settings: z.strictObject({
    tool: z
      .string()
      .regex(/^[a-z0-9-]{1,24}\/(?!.*\$\{\{).+$/, 'Write it as <server>/<tool>, with no expression.')
      .meta({ field: 'tool' })
      .describe('`<server>/<tool>`.'),
    args: valueMap.optional().describe("The tool's arguments."),
  }),
  display: {
    label: 'Call a tool',
    icon: 'square-arrow-out-up-right',
    color: 'blue',
    subtitle: ['tool'],
    zh: {
      label: '调用工具',
      summary: '以作者的权限调用另一个工具，调用方保持不变。',
      fields: { tool: ['工具', '写作 `<服务器>/<工具>`。'], args: ['参数', '传给该工具的参数。'] },
    },
  },
  usesClient: true,
  needsAdmin: false,
  replay: { defaults: { text: '', data: null, content: [] } },
  compile({ tool, args }, build) {
    build.callsTool(tool, ['tool']);
    const evaluateArgs = compileValue(args ?? {}, build.site('args'));
    return {
      effect: 'none',
      delegates: true,
      input: (scope) => ({ tool, args: evaluateArgs(scope) }),
      run: (input, context) => context.host.callTool(tool, input.args, context),
      value: ({ data, text }: CalledTool) => data ?? text,
    };
  },
});
