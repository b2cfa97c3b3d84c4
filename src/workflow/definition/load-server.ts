import type { z } from 'zod';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { envFileName } from '../../base/paths.ts';
import { safeNames } from '../../base/safe-names.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import type { Path } from '../../base/source-place.ts';
import { compileEnvSettings, type EnvSettings, type EnvUse } from './env-settings.ts';
import { type FileConnection, loadConnections } from './file-connections.ts';
import { builtInKinds, writtenRulesOf } from './kinds.ts';
import { loadPrompt, loadResource, type PromptDefinition, type ResourceDefinition } from './load-documents.ts';
import { loadTool, type ToolDefinition } from './load-tool.ts';
import { loadTriggers, type TriggerDefinition } from './load-triggers.ts';
import type { Problem } from './problems.ts';
import { promptSchema, resourceSchema, type ServerSettings, serverSchema, toolSchema } from './server-schema.ts';
import { type ServiceSettings, serviceSchema } from './service-schema.ts';
import type { Surroundings } from './surroundings.ts';
import type { LoadingFile } from './workflow-compiler.ts';
import { YamlFile } from './yaml-file.ts';

/** A valid server file, ready to run. Nothing is opened or started until it is used. */
export interface ServerDefinition {
  id: string;
  source: string;
  file: YamlFile;
  settings: ServerSettings;
  connections: FileConnection[];
  service: EnvSettings<ServiceSettings> | undefined;
  tools: ToolDefinition[];
  resources: ResourceDefinition[];
  prompts: PromptDefinition[];
  triggers: TriggerDefinition[];
  envUses: EnvUse[];
}

export interface Loaded {
  /** `undefined` when any problem is an error. */
  definition: ServerDefinition | undefined;
  problems: Problem[];
}

/** One entry under `tools`, `resources` or `prompts`. */
export interface Entry<Settings> {
  key: string;
  /** The key in the form that every model API accepts. */
  name: string;
  path: Path;
  settings: Settings;
}

export const serverFileName = (id: string): string => (id.endsWith('.yml') ? `servers/${id}` : `servers/${id}.yaml`);

export async function loadServer(id: string, source: string, surroundings: Surroundings): Promise<Loaded> {
  const file = new YamlFile(serverFileName(id), source, writtenRulesOf(surroundings.kinds ?? builtInKinds));
  if (!SERVER_ID.test(id)) {
    file.report(
      [],
      `"${id}" cannot be a server's id.`,
      'Name the file with up to 24 of a-z, 0-9 and "-", then ".yaml".',
    );
  }
  if (file.data === null) file.report([], 'The file is empty.', 'Add "name:" and "tools:", or delete the file.');
  const definition = file.failed
    ? undefined
    : await define(id, source, file, surroundings).catch((error) => void file.reportThrown([], error));
  const problems = file.problems.sort((a, b) => a.line - b.line || a.column - b.column);
  if (!definition || file.failed) return { definition: undefined, problems };
  return { definition, problems: [...problems, ...unsetVariables(definition, surroundings)] };
}

async function define(
  id: string,
  source: string,
  file: YamlFile,
  surroundings: Surroundings,
): Promise<ServerDefinition> {
  // A section with all of its entries commented out is read as null.
  const data = isPlainObject(file.data) ? withoutNulls(file.data) : file.data;
  const settings = file.check(serverSchema, data, []) ?? {};
  const section = (name: string): Record<string, PlainObject> => mapsIn(isPlainObject(data) ? data[name] : undefined);
  const { kinds = builtInKinds, limits } = surroundings;
  const connections = await loadConnections(section('connections'), kinds.connections, file, surroundings);
  const service =
    settings.service && (await compileEnvSettings(serviceSchema, settings.service, ['service'], file, surroundings));
  const stepKinds = new Map(kinds.steps.map((kind) => [kind.name, kind]));
  const loading: LoadingFile = { file, limits, stepKinds, connections };
  const entries = <Settings, Definition>(
    name: string,
    schema: z.ZodType<Settings>,
    load: (entry: Entry<Settings>, loading: LoadingFile) => Definition,
  ): Definition[] => {
    const raw = Object.entries(section(name));
    const names = safeNames(raw.map(([key]) => key));
    return raw.flatMap(([key, value], index) => {
      const path = [name, key];
      const loaded = file.guard(path, () => {
        const settings = file.check(schema, value, path);
        return settings && load({ key, name: names[index] ?? key, path, settings }, loading);
      });
      return loaded ? [loaded] : [];
    });
  };
  const known = [...connections.values()].filter((connection) => connection !== undefined);
  const tools = entries('tools', toolSchema, loadTool);
  const parts = { file, tools, toolKeys: Object.keys(section('tools')), hosts: !!service };
  const triggers = await loadTriggers(section('triggers'), parts, surroundings);
  const fromEnv = [...known.map((connection) => connection.settings), service, ...triggers.map(({ hmac }) => hmac)];
  return {
    id,
    source,
    file,
    settings,
    connections: known,
    service,
    tools,
    resources: entries('resources', resourceSchema, loadResource),
    prompts: entries('prompts', promptSchema, loadPrompt),
    triggers,
    envUses: fromEnv.flatMap((settings) => settings?.uses ?? []),
  };
}

/** For a file that goes live, so that its secrets are masked before any of its connections is used. */
export function maskVariables({ connections, service, triggers }: ServerDefinition): void {
  for (const { settings } of connections) settings.maskVariables();
  service?.maskVariables();
  for (const { hmac } of triggers) hmac?.maskVariables();
}

function unsetVariables({ envUses, file }: ServerDefinition, { env }: Surroundings): Problem[] {
  return envUses
    .filter(({ name, optional }) => !optional && !Object.hasOwn(env, name))
    .map(({ name, path }) => ({
      ...file.problemAt(
        'warning',
        path,
        `${name} is not set, so the calls that need it fail.`,
        `Add ${name}=… to ${envFileName()}.`,
      ),
      unsetVariable: name,
    }));
}

function withoutNulls(map: PlainObject): PlainObject {
  return Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null));
}

function mapsIn(section: unknown): Record<string, PlainObject> {
  const entries = isPlainObject(section) ? Object.entries(section) : [];
  return Object.fromEntries(entries.filter((entry): entry is [string, PlainObject] => isPlainObject(entry[1])));
}
