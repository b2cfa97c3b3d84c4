import type { Secrets } from '../base/secrets.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import type { Plugins } from './plugins.ts';
import { loadSettings, type Settings } from './settings.ts';
import type { Workspace } from './workspace/workspace.ts';

/** Secrets that Patchbay reads itself. Those that a file reads are added as it loads. */
const OWN_SECRETS = ['PATCHBAY_SECRET', 'PATCHBAY_PREVIOUS_SECRET', 'PATCHBAY_DATABASE_URL'];

interface Sources {
  workspace: Workspace;
  secrets: Secrets;
  plugins: Plugins;
  env: Env;
}

export async function readEnv({ workspace, secrets }: Pick<Sources, 'workspace' | 'secrets'>): Promise<Env> {
  const env = await workspace.env();
  for (const name of OWN_SECRETS) secrets.addVariable(name, env[name] ?? '');
  return env;
}

/** Reads patchbay.yaml, and loads the plug-ins that it lists. */
export async function readSettings({ workspace, secrets, plugins, env }: Sources): Promise<Settings> {
  const source = await workspace.settings();
  const settings = await loadSettings(source, workspace.dir, env, secrets);
  await plugins.load(source);
  return settings;
}
