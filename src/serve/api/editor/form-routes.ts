import { z } from 'zod';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { asWritten } from '../../../workflow/definition/json-schema.ts';
import { builtInKinds, writtenRulesOf } from '../../../workflow/definition/kinds.ts';
import { promptSchema, resourceSchema, serverSchema, toolSchema } from '../../../workflow/definition/server-schema.ts';
import { serviceSchema } from '../../../workflow/definition/service-schema.ts';
import { commonStepSettings } from '../../../workflow/definition/step-schema.ts';
import { triggerSchema } from '../../../workflow/definition/trigger-schema.ts';
import { route } from '../route.ts';
import type { FormSchema, Forms } from './form-schema.ts';
import { variablesIn } from './variables-in.ts';

const form = (schema: z.ZodType) => asWritten(schema) as FormSchema;

export const allForms = (kinds = builtInKinds): Forms => ({
  server: form(serverSchema),
  service: form(serviceSchema),
  tools: form(toolSchema),
  resources: form(resourceSchema),
  prompts: form(promptSchema),
  trigger: form(triggerSchema),
  commonStep: form(commonStepSettings),
  written: writtenRulesOf(kinds),
  steps: kinds.steps.map(({ name, summary, output, display = {}, blocks, settings }) => ({
    name,
    summary,
    output,
    display,
    variable: blocks?.variable,
    settings: form(settings),
  })),
  connections: kinds.connections.map(
    ({ key, type, summary, display = {}, suggestedName = key, editors, settings }) => ({
      key,
      type,
      summary,
      display,
      suggestedName,
      editorSettings: editors?.settings,
      settings: form(settings),
    }),
  ),
});

const secret = z.string().min(1);

/** What the forms are made from, and what their fields can refer to. */
export const formRoutes = [
  route('GET /api/editor/forms', { role: 'viewer', handle: ({ runtime }) => allForms(runtime.plugins.kinds) }),

  // Names only: no route gives a variable's value.
  route('GET /api/editor/variables', {
    role: 'editor',
    async handle({ runtime, identity }) {
      const names = Object.keys(runtime.env).sort();
      if (identity.role === 'admin') return names;
      // Only an admin can put a variable to use, so others learn of none but those that the files already name.
      const sources = [...(await runtime.workspace.servers()).values()];
      const named = new Set(sources.flatMap(variablesIn));
      return names.filter((name) => named.has(name));
    },
  }),

  // The name is always a new one, so a draft cannot change what a live server reads.
  route('POST /api/editor/variables', {
    role: 'admin',
    body: z.object({ name: z.string().max(200), value: secret }),
    async handle({ runtime, identity, body }) {
      const stem = body.name
        .replace(/([a-z])([A-Z])/g, '$1_$2')
        .toUpperCase()
        .replace(/\W+/g, '_')
        .replace(/^(?![A-Z])/, '_');
      let name = stem;
      for (let count = 2; Object.hasOwn(runtime.env, name); count++) name = `${stem}_${count}`;
      await new Publisher(runtime).setSecrets({ [name]: body.value }, identity);
      return { name };
    },
  }),

  route('PUT /api/editor/variables/:name', {
    role: 'admin',
    body: z.object({ value: secret }),
    handle: ({ runtime, identity, params, body }) =>
      new Publisher(runtime).setSecrets({ [params.name]: body.value }, identity),
  }),
];
