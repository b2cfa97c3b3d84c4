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
}

/** A workspace's `.env` and patchbay.yaml as they were last read. Reading them also loads the plug-ins that they list. */
export class Configuration {
  env: Env;
  /** Its `limits` stay one object, changed in place, so that the parts that hold it see each change. */
  settings: Settings;
  readonly #sources: Sources;

  static async load(sources: Sources): Promise<Configuration> {
    const env = await sources.workspace.env();
    for (const name of OWN_SECRETS) sources.secrets.addVariable(name, env[name] ?? '');
    return new Configuration(sources, env, await readSettings(sources, env));
  }

  private constructor(sources: Sources, env: Env, settings: Settings) {
    this.#sources = sources;
    this.env = env;
    this.settings = settings;
  }

  /** Broken settings are thrown, and the old ones stay. */
  async reload(): Promise<void> {
    this.env = await this.#sources.workspace.env();
    const settings = await readSettings(this.#sources, this.env);
    this.settings = { ...settings, limits: Object.assign(this.settings.limits, settings.limits) };
  }
}

async function readSettings({ workspace, secrets, plugins }: Sources, env: Env): Promise<Settings> {
  const source = await workspace.settings();
  const settings = await loadSettings(source, workspace.dir, env, secrets);
  await plugins.load(source);
  return settings;
}
