import { z } from 'zod';
import { defineStep } from '../engine/step-kind.ts';
import { compileCode, describeLine } from '../expression/code/compile-code.ts';
import { failureError } from '../expression/sandbox/job.ts';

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
  compile(body, build) {
    const { program, pick } = compileCode(body, build.site());
    const { limits } = build;
    return {
      effect: 'none',
      input: pick,
      async run(input, { host, cancellation, trace }) {
        const { runInWorker } = await import('../expression/code/pool.ts');
        const job = { program, data: JSON.stringify(input), timeMs: limits.code, memoryBytes: limits.sandboxMemory };
        const { json, failure, log } = await runInWorker(job, host.callerKey, cancellation);
        for (const line of log) trace.log(line);
        cancellation.throwIfCancelled();
        if (failure) throw failureError(failure, 'code', describeLine(body, failure.line), limits);
        return json === undefined ? null : JSON.parse(json);
      },
    };
  },
});
