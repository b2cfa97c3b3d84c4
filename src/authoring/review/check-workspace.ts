import { toPatchbayError } from '../../base/errors.ts';
import { splitReference } from '../../base/glob.ts';
import { limitsSchema } from '../../base/limits.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { envFileName } from '../../base/paths.ts';
import { Secrets } from '../../base/secrets.ts';
import { Composition } from '../../catalog/composition.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { buildServer } from '../../runtime/build-server.ts';
import type { Runtime, RuntimeOptions } from '../../runtime/runtime.ts';
import { checkPluginList, settingsSchema } from '../../runtime/settings.ts';
import { compileEnvSettings } from '../../workflow/definition/env-settings.ts';
import { serverFileName } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import { BREAKS } from './breaking-changes.ts';
import { withLiveProblems } from './check-live.ts';
import { asChanges, type Finding, warningIn } from './finding.ts';
import { reviewServer } from './review-draft.ts';
import { type Snapshot, withScratchRuntime } from './scratch-runtime.ts';
import type { Cost } from './token-cost.ts';
import { newlyPublic } from './widened-access.ts';
import { widenedSettings } from './widened-settings.ts';

const NOT_COMPARED: Finding = {
  path: [],
  message: 'The earlier version of this file does not load, so the two were not compared.',
  remedy: 'Check its rules by eye.',
};

export interface CheckReport {
  problems: Problem[];
  /** Those that load. */
  servers: ({ id: string } & Cost)[];
}

/** Checks every file, and compares the servers with the `earlier` texts. Nothing is published or stored, and only `live` connects. */
export async function checkWorkspace(
  snapshot: Snapshot,
  earlier: Map<string, string>,
  prepare?: RuntimeOptions['prepare'],
  earlierSettings?: string,
  { live: goesLive = false } = {},
): Promise<CheckReport> {
  const settingsFile = await checkSettings(snapshot);
  // Broken settings must not hide the faults of the other files.
  const settings = settingsFile.problems.some(({ severity, path }) => severity === 'error' || path.length > 0)
    ? ''
    : snapshot.settings;
  const check = async (runtime: Runtime): Promise<CheckReport> => {
    const { catalog, reloader, secrets, plugins } = runtime;
    const before = await earlierServers(runtime, earlier);
    const oldComposition = new Composition(before);
    const problems = [
      ...snapshot.envProblems,
      ...settingsFile.problems,
      ...plugins.problems,
      ...queryProblems(runtime, settingsFile),
    ];
    const warnOfChanges = (file: YamlFile, findings: Iterable<Finding>): void => {
      for (const finding of asChanges(findings)) problems.push(warningIn(file, finding));
    };
    if (earlierSettings !== undefined && !settingsFile.failed)
      warnOfChanges(
        settingsFile,
        widenedSettings(new YamlFile('patchbay.yaml', earlierSettings).data, settingsFile.data),
      );
    const servers: CheckReport['servers'] = [];
    for (const [id, file] of reloader.files) {
      const [server, live] = [catalog.servers.get(id), before.get(id)];
      const review = server?.definition
        ? reviewServer(
            { server, composition: catalog.composition },
            live && { server: live, composition: oldComposition },
            file.problems,
          )
        : { problems: file.problems, cost: undefined };
      const isChecked = goesLive && server?.definition && !server.settings.disabled;
      problems.push(...(isChecked ? await withLiveProblems(server.definition, review.problems) : review.problems));
      if (server?.definition && earlier.has(id) && !live) warnOfChanges(server.definition.file, [NOT_COMPARED]);
      const isNew = !earlier.has(id) && (earlier.size > 0 || earlierSettings !== undefined);
      if (isNew && server?.definition) warnOfChanges(server.definition.file, newlyPublic(server));
      if (review.cost) servers.push({ id, ...review.cost });
    }
    for (const [id, { settings }] of before) {
      if (reloader.files.has(id) || settings.disabled) continue;
      const [message, remedy] = [`${BREAKS} the server "${id}" is gone.`, 'Keep its file until nobody calls it.'];
      warnOfChanges(new YamlFile(serverFileName(id), ''), [{ path: [], message, remedy }]);
    }
    return { problems: problems.map((one) => ({ ...one, message: secrets.mask(one.message) })), servers };
  };
  return withScratchRuntime({ ...snapshot, settings }, check, async (runtime) => {
    await runtime.plugins.load(snapshot.settings);
    await prepare?.(runtime);
  });
}

async function earlierServers(runtime: Runtime, sources: Map<string, string>): Promise<Map<string, LiveServer>> {
  const servers = new Map<string, LiveServer>();
  for (const [id, source] of sources) {
    const current = runtime.catalog.servers.get(id);
    const server = current?.definition?.source === source ? current : (await buildServer(runtime, id, source)).server;
    if (server) servers.set(id, server);
  }
  return servers;
}

/** Loading the settings stops at the first variable that is unset. This finds them all, each with its line. */
async function checkSettings({ dir, settings, env }: Snapshot): Promise<YamlFile> {
  const file = new YamlFile('patchbay.yaml', settings);
  checkPluginList(file);
  if (file.failed) return file;
  const surroundings = { workspaceDir: dir, env, secrets: new Secrets(), limits: limitsSchema.parse({}) };
  const { uses, resolve } = await compileEnvSettings(settingsSchema, file.data ?? {}, [], file, surroundings);
  if (file.failed) return file;
  try {
    resolve();
  } catch (thrown) {
    const { code, message } = toPatchbayError(thrown);
    const unset = uses.filter(({ name, optional }) => code === 'missing_env' && !optional && !(name in env));
    for (const { name, path } of unset) {
      const remedy = `Add ${name}=… to ${envFileName()}.`;
      const problem = file.problemAt('warning', path, `${name} is not set, so Patchbay cannot start.`, remedy);
      file.problems.push({ ...problem, unsetVariable: name });
    }
    if (unset.length > 0) return file;
    const [, line = 1, column = 1, text = message] = /^patchbay\.yaml:(\d+):(\d+): error: (.*)/s.exec(message) ?? [];
    file.problems.push({ ...file.problemAt('error', [], text, ''), line: Number(line), column: Number(column) });
  }
  return file;
}

function queryProblems({ catalog, reloader, settings }: Runtime, file: YamlFile): Problem[] {
  const reference = settings.query ?? Object(file.data).query;
  if (typeof reference !== 'string' || !settingsSchema.shape.query.safeParse(reference).success) return [];
  const fault = (message: string, remedy: string) => [file.problemAt('error', ['query'], message, remedy)];
  const [id, name] = splitReference(reference);
  const server = catalog.servers.get(id);
  if (!reloader.files.has(id))
    return fault(`"query" names the server "${id}", which has no file.`, suggestName(id, reloader.files.keys()));
  if (!server) return [];
  if (server.settings.disabled) return fault(`"query" names the server "${id}", which is disabled.`, 'Name another.');
  const { index, sources } = catalog.composition.of(server);
  const tool = index.find(name);
  if (!tool) {
    if ([...sources].some((source) => source.settings.service)) return [];
    const names = index.all.map(({ listing }) => listing.name);
    return fault(`"query" names "${name}", but the server "${id}" has no such tool.`, suggestName(name, names));
  }
  const { required = [], properties } = tool.listing.inputSchema;
  const other = required.find((argument) => argument !== 'query' && !('default' in Object(properties?.[argument])));
  if (other === undefined) return [];
  return fault(`${reference} requires "${other}", but a plain query sends only "query".`, 'Change its input.');
}
