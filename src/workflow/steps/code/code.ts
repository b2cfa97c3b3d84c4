import { z } from 'zod';
import { defineStep } from '../../engine/step-kind.ts';
import { codeRunner } from '../../expression/code/code-runner.ts';
import { compileCode, describeLine } from '../../expression/code/compile-code.ts';
import { SandboxData } from '../../expression/long-numbers.ts';
import { exactProgram } from '../../expression/sandbox/exact-program.ts';
import { failureError } from '../../expression/sandbox/job.ts';

export const codeStep = defineStep({
  name: 'code',
  summary: 'Runs TypeScript in a sandbox, with no network, files or modules.',
  output: 'What the code returns, as JSON.',
  example: `id: total
code: |
  const prices: number[] = args.lines.map((line) => line.price * line.quantity)
  return prices.reduce((sum, price) => sum + price, 0)`,
  settings: z
    .string()
    .meta({ field: 'code' })
    .describe('The body of a function. It sees what expressions see, and `console.log` writes to the record.'),
  display: {
    label: 'Code',
    icon: 'code',
    zh: {
      label: '代码',
      summary: '在沙箱中运行 TypeScript，不能访问网络、文件或模块。',
      fields: { code: ['代码', '函数体。可用的变量与表达式相同，`console.log` 会写入记录。'] },
    },
  },
  reach: 'local',
  compile(body, build) {
    const { program, pick } = compileCode(body, build.site());
    const programFor = exactProgram(program);
    const runCode = codeRunner();
    const { limits } = build;
    return {
      effect: 'none',
      derives: true,
      source: body,
      input: pick,
      async run(input, { host, cancellation, trace, allowance }) {
        const data = new SandboxData(input);
        const job = {
          program: programFor(data),
          data: data.json,
          timeMs: limits.code,
          memoryBytes: limits.sandboxMemory,
        };
        const { json, digits, failure, log } = await runCode(job, host.callerKey, cancellation);
        for (const line of log) trace.log(line);
        cancellation.throwIfCancelled();
        if (failure?.kind === 'thrown') host.sensitive?.learnDerived(input, failure.message);
        if (failure) throw failureError(failure, 'code', describeLine(body, failure.line), limits);
        if (json === undefined) return null;
        allowance.take(json.length);
        allowance.takeParsed(json);
        return data.read({ json, digits });
      },
    };
  },
});
