import { z } from 'zod';
import { accessSettingFields } from '../access/sign-in-schema.ts';
import { PatchbayError } from '../base/errors.ts';
import { limitsSchema } from '../base/limits.ts';
import { byteSize, duration } from '../base/quantities.ts';
import type { Secrets } from '../base/secrets.ts';
import { TOOL_REFERENCE } from '../base/server-id.ts';
import { modelSettingFields } from '../models/model-schema.ts';
import { compileEnvSettings } from '../workflow/definition/env-settings.ts';
import { invalidDefinition } from '../workflow/definition/problems.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { YamlFile } from '../workflow/definition/yaml-file.ts';

const pluginList = z.array(
  z
    .string()
    .regex(
      /^(\.\.?\/(?!.*\$\{\{).+|(@[\w.-]+\/)?\w[\w./-]*)$/,
      'Write the name of an npm package, or a path that starts with "./". It cannot be an expression.',
    ),
);

/** The plug-ins that patchbay.yaml lists. They read no variable, so `check` and `test` load them where none is set. */
export const pluginsIn = (data: unknown): string[] => pluginList.safeParse(Object(data).plugins).data ?? [];

export const settingsSchema = z.strictObject({
  plugins: pluginList.default([]).describe('npm packages, or files of the workspace, that add steps and connections.'),
  query: z
    .string()
    .regex(TOOL_REFERENCE, 'Write it as <server>/<tool>.')
    .optional()
    .describe('The tool that answers a plain `{"query": …}` on /mcp. Without one, the chat does.'),
  allowedHosts: z.array(z.string()).default([]).describe('More names that requests may have in their Host header.'),
  allowedOrigins: z
    .array(z.string().regex(/^[a-z-]+:\/\/[^/]+$/, 'Write an origin like https://app.example.com, with no path.'))
    .default([])
    .describe('Web pages that may call the MCP addresses.'),
  limits: limitsSchema.prefault({}),
  retention: z
    .strictObject({
      age: duration.prefault('30d').describe('Older records are removed.'),
      size: byteSize.prefault('10GiB').describe('Past this, the oldest records are removed.'),
    })
    .prefault({}),
  ...modelSettingFields,
  ...accessSettingFields,
});

export type Settings = z.output<typeof settingsSchema>;

/** Any other setting may be an expression, whose faults are looked for later. */
export function checkPluginList(file: YamlFile): void {
  if (!file.failed) file.check(pluginList.optional(), Object(file.data).plugins, ['plugins']);
}

/** Reads the text of patchbay.yaml. Throws `invalid_definition`, with each fault's line. */
export async function loadSettings(
  source: string,
  workspaceDir: string,
  env: Env,
  secrets: Secrets,
): Promise<Settings> {
  const file = new YamlFile('patchbay.yaml', source);
  const surroundings = { workspaceDir, env, secrets, limits: limitsSchema.parse({}) };
  checkPluginList(file);
  const settings = file.failed
    ? undefined
    : await compileEnvSettings(settingsSchema, file.data ?? {}, [], file, surroundings);
  if (!settings || file.failed) throw invalidDefinition(file.problems);
  return settings.resolve();
}

export function publicUrl({ PATCHBAY_PUBLIC_URL: address }: Env): string | undefined {
  if (address === undefined || (/^https?:\/\/[^?#]+$/.test(address) && URL.canParse(address)))
    return address?.replace(/\/+$/, '');
  const remedy = 'Write it with its scheme, such as https://mcp.example.com.';
  throw new PatchbayError(
    'invalid_definition',
    `PATCHBAY_PUBLIC_URL is "${address}", which is not an address. ${remedy}`,
  );
}
