import { renamedTools } from '../../../authoring/edit/renamed-tools.ts';
import { isPlainObject, type PlainObject, writeJson } from '../../../base/exact-json.ts';
import { valueAt } from '../../../base/value-paths.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RunRecord } from '../../../store/run-record.ts';
import { YamlFile } from '../../../workflow/definition/yaml-file.ts';
import { argumentsOf } from './run-scope.ts';
import { toolNames } from './runnable-draft.ts';

const mapAt = (value: unknown, ...path: string[]): PlainObject => {
  const found = valueAt(value, path);
  return isPlainObject(found) ? found : {};
};

/** What is needed to make a recorded call again, on the file as it is now. `null` if it was no call of a tool. */
export async function recordedCall({ store, workspace }: Runtime, id: string, run: RunRecord) {
  const request = mapAt(run.request);
  if (request.method !== 'tools/call') return null;
  const version = run.version === null ? undefined : await store.versions.get(run.server, run.version);
  const then = new YamlFile('', run.draft ?? version?.source ?? '');
  const now = new YamlFile('', (await workspace.servers()).get(id) ?? '');
  const key = Object.entries(toolNames(then)).find(([, name]) => name === run.tool)?.[0] ?? run.tool;
  return {
    /** The tool's key in the file, which may have changed since. */
    key: renamedTools(then.data, now.data).get(key) ?? key,
    /** The arguments that the tool declared at the time. */
    fields: Object.keys(mapAt(then.data, 'tools', key, 'input', 'properties')),
    /** As text, so that long numbers keep their digits. A call through /mcp or `call_tool` becomes a direct one. */
    request: writeJson(
      { ...request, params: { ...mapAt(request, 'params'), name: run.tool, arguments: argumentsOf(run) } },
      2,
    ),
  };
}
