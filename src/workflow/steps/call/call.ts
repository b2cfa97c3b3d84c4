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
  compile({ tool, args }, build) {
    build.callsTool(tool, ['tool']);
    const evaluateArgs = compileValue(args ?? {}, build.site('args'));
    return {
      effect: 'none',
      input: (scope) => ({ tool, args: evaluateArgs(scope) }),
      run: (input, context) => context.host.callTool(tool, input.args, context),
      value: ({ data, text }: CalledTool) => data ?? text,
    };
  },
});
