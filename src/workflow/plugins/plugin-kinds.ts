import { z } from 'zod';
import type { Kinds } from '../definition/kinds.ts';
import { checkShape } from '../definition/shape-problems.ts';
import { commonStepSettings } from '../definition/step-schema.ts';
import type { Plugin } from './define.ts';
import { connectionKindOf } from './plugin-connection.ts';
import { effectSchema, stepKindOf } from './plugin-step.ts';

const callback = z.custom((value) => typeof value === 'function', 'Write a function.');
const described = {
  name: z.string().regex(/^[a-z][a-zA-Z0-9_-]{0,39}$/, 'Use up to 40 letters, digits, _ and -, starting with a-z.'),
  summary: z.string().min(1),
  settings: z.custom<z.ZodObject>((value) => value instanceof z.ZodObject, 'Write it as z.object({ … }), with Zod 4.'),
  display: z.looseObject({}).optional(),
  credentials: z.record(z.string(), z.enum(['headers', 'secret', 'none'])).optional(),
};

const connectionSchema = z
  .strictObject({ ...described, open: callback, test: callback.optional(), close: callback.optional() })
  .refine(({ name, settings }) => !settings.shape[name]?.safeParse(undefined).success && name in settings.shape, {
    path: ['settings'],
    error: "Add a required setting with the connection's own name: files tell the kind by it.",
  });

const stepSchema = z
  .strictObject({
    ...described,
    effect: z.union([effectSchema, callback], 'Write none, read, idempotent, write or a function.').optional(),
    connection: z.looseObject({ name: z.string() }).optional(),
    output: z.string().optional(),
    example: z.string().optional(),
    reach: z.enum(['closed', 'open']).optional(),
    check: callback.optional(),
    run: callback,
  })
  .refine(({ connection, settings }) => !connection || !('connection' in settings.shape), {
    path: ['settings'],
    error: 'Remove "connection" from it: Patchbay adds that setting.',
  });

const pluginSchema = z.strictObject({
  steps: z.array(stepSchema).optional(),
  connections: z.array(connectionSchema).optional(),
});

/** The kinds that a plug-in adds. Throws if it is not a plug-in: JavaScript has had no compiler to check it. */
export function kindsOf(exported: unknown): Kinds {
  if (typeof exported !== 'object' || exported === null)
    throw new Error('It exports no plug-in. Write "export default definePlugin({ … })".');
  checkShape(pluginSchema, exported, [], (path, message, remedy) => {
    throw new Error(`At ${path.join('.')}: ${message} ${remedy}`);
  });
  const { steps = [], connections = [] }: Plugin = exported;
  const unlisted = steps.find(({ connection }) => connection && !connections.includes(connection));
  if (unlisted) throw new Error(`The connection of its step "${unlisted.name}" is not under "connections". Add it.`);
  return { steps: steps.map(stepKindOf), connections: connections.map(connectionKindOf) };
}

/** Both sets together. Throws if a name would mean two things. */
export function withKinds(known: Kinds, added: Kinds): Kinds {
  const steps = [...known.steps, ...added.steps];
  const connections = [...known.connections, ...added.connections];
  const names = {
    step: [...Object.keys(commonStepSettings.shape), ...steps.map(({ name }) => name)],
    connection: [...new Set(known.connections.flatMap(({ key, type }) => [key, type]))],
  };
  for (const { key, settings } of added.connections) {
    const other = Object.keys((settings as z.ZodObject).shape).find((setting) => names.connection.includes(setting));
    if (other && other !== key)
      throw new Error(`Its connection "${key}" has a setting "${other}", which names another kind. Rename that.`);
    names.connection.push(key);
  }
  for (const [sort, all] of Object.entries(names)) {
    const taken = all.find((name, index) => all.indexOf(name) < index);
    if (taken) throw new Error(`The ${sort} name "${taken}" is in use. Rename it, or remove the plug-in that has it.`);
  }
  return { steps, connections };
}
