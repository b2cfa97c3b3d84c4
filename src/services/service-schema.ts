import { z } from 'zod';

const textMap = z.record(z.string(), z.coerce.string());

/** `service` in a server file. */
export const serviceSchema = z.strictObject({
  command: z.string().optional(),
  args: z.array(z.coerce.string()).optional(),
  env: textMap.optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: textMap.optional(),
  concurrency: z.int().positive().optional(),
});

export type ServiceSettings = z.output<typeof serviceSchema>;
