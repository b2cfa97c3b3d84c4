import { Access } from '../access/access.ts';
import { Audit } from '../access/audit.ts';
import { messageOf } from '../base/errors.ts';
import type { Keyring } from '../base/keyring.ts';
import type { Limits } from '../base/limits.ts';
import { createLog, type Log, type LogOptions } from '../base/log.ts';
import { Secrets } from '../base/secrets.ts';
import { Signer } from '../base/signer.ts';
import { CallRunner } from '../calls/call-runner.ts';
import { DocumentCalls } from '../calls/document-calls.ts';
import { Durable } from '../calls/durable/durable.ts';
import { LongResults } from '../calls/long-results.ts';
import type { RunServices } from '../calls/run.ts';
import { ToolCalls } from '../calls/tool-calls.ts';
import { CallWrappers } from '../calls/wrappers.ts';
import { Catalog } from '../catalog/catalog.ts';
import { embedderOf } from '../models/embeddings.ts';
import { PersonalCredentials } from '../services/personal/personal-credentials.ts';
import type { Store } from '../store/store.ts';
import { isError } from '../workflow/definition/problems.ts';
import type { Env } from '../workflow/definition/surroundings.ts';
import { StepCache } from '../workflow/engine/step-cache.ts';
import type { Plugin } from '../workflow/plugins/define.ts';
import { buildServer } from './build-server.ts';
import { readEnv, readSettings } from './configuration.ts';
import { openStorage, type Storage } from './open-storage.ts';
import { Plugins } from './plugins.ts';
import { Reloader } from './reloader.ts';
import { publicUrl, type Settings } from './settings.ts';
import type { Workspace } from './workspace/workspace.ts';

export interface RuntimeOptions {
  dir: string;
  /** In place of `process.env`. */
  env?: NodeJS.ProcessEnv;
  log?: Partial<LogOptions>;
  /** In place of the workspace's own, for work that must leave it untouched. */
  storage?: Storage;
  /** Besides those that patchbay.yaml lists. */
  plugins?: readonly Plugin[];
  /** Called before the files load, to add servers that they may name. */
  prepare?(runtime: Runtime): void | Promise<void>;
}

/** One open workspace: everything that the ways in share. */
export class Runtime {
  readonly workspace: Workspace;
  readonly store: Store;
  readonly keyring: Keyring;
  readonly signer: Signer;
  readonly secrets: Secrets;
  readonly log: Log;
  /** `.env` and patchbay.yaml as they were last read. */
  env: Env;
  settings: Settings;
  /** One object for the runtime's life, changed in place when patchbay.yaml changes. */
  readonly limits: Limits;
  readonly access: Access;
  readonly personal: PersonalCredentials;
  readonly catalog = new Catalog();
  readonly wrappers: CallWrappers;
  readonly runner: CallRunner;
  readonly tools: ToolCalls;
  readonly documents: DocumentCalls;
  readonly durable: Durable;
  readonly plugins: Plugins;
  readonly reloader = new Reloader(this);
  /** The address that clients use, without a closing slash; the HTTP server sets it. */
  baseUrl: string;
  watching = false;
  #turn: Promise<unknown> = Promise.resolve();
  #closed = false;
  readonly #closers: (() => unknown)[] = [];

  static async open(options: RuntimeOptions): Promise<Runtime> {
    const secrets = new Secrets();
    const log = await createLog({ format: 'text', level: 'info', ...options.log }, secrets);
    const storage = options.storage ?? (await openStorage(options.dir, options.env));
    try {
      const { workspace } = storage;
      const plugins = new Plugins(workspace.dir, options.plugins);
      const env = await readEnv({ workspace, secrets });
      const settings = await readSettings({ workspace, secrets, plugins, env });
      const runtime = new Runtime(storage, { env, settings }, secrets, log, plugins);
      await options.prepare?.(runtime);
      await runtime.reloader.reload();
      return runtime;
    } catch (error) {
      await storage.store.close();
      throw error;
    }
  }

  private constructor(
    { workspace, store, keyring }: Storage,
    { env, settings }: Pick<Runtime, 'env' | 'settings'>,
    secrets: Secrets,
    log: Log,
    plugins: Plugins,
  ) {
    this.workspace = workspace;
    this.store = store;
    this.keyring = keyring;
    this.signer = new Signer(keyring);
    this.secrets = secrets;
    this.log = log;
    this.plugins = plugins;
    this.env = env;
    this.settings = settings;
    this.limits = settings.limits;
    this.baseUrl = publicUrl(env) ?? 'http://localhost:3000';
    const { limits, catalog } = this;
    this.wrappers = new CallWrappers(this);
    this.onClose(() => this.wrappers.close());
    this.personal = new PersonalCredentials(this);
    const services: RunServices = {
      personal: this.personal,
      store,
      limits,
      secrets,
      cache: new StepCache(limits.cache),
      wrappers: this.wrappers,
      callTool: (...call) => this.tools.callFromStep(...call),
      runScript: async (code, run) => new (await import('../calls/script-run.ts')).ScriptRun(run, this).run(code),
      embedder: () => embedderOf(this.settings.embeddings, this),
      askModel: async (prompt, context) => (await import('../models/ask-model.ts')).askModel(this, prompt, context),
      durable: () => this.durable.load(),
    };
    this.runner = new CallRunner(services, log);
    const longResults = new LongResults(this.limits, this.signer, store.runs);
    this.tools = new ToolCalls(catalog, this.runner, longResults, services.durable);
    this.documents = new DocumentCalls(this.runner, longResults);
    this.durable = new Durable({
      store,
      keyring,
      secrets,
      log,
      catalog: this.catalog,
      tools: this.tools,
      limits: this.limits,
      signer: this.signer,
      audit: new Audit(store),
      baseUrl: () => this.baseUrl,
      currentIdentity: (identity) => this.access.currentIdentity(identity),
      lacksPlugin: (id) => plugins.problems.length > 0 && !!this.reloader.files.get(id)?.problems.some(isError),
      buildServer: async (id, source) => (await buildServer(this, id, source)).server,
    });
    this.access = new Access(store, {
      site: this,
      signIn: () => this.settings.signIn,
      adminServers: () =>
        [...this.catalog.servers.values()].flatMap(({ id, access }) => (access === 'admin' ? id : [])),
    });
  }

  /** For a process that stays up: follows the files from now on, recovers runs and applies retention. */
  async watch(): Promise<void> {
    this.watching = true;
    this.store.keepUp(() => ({ ageMs: this.settings.retention.age, bytes: this.settings.retention.size }), this.log);
    this.durable.startSweeping();
    const refresh = (): Promise<void> => this.refresh().catch((error) => this.log.warn(messageOf(error)));
    this.plugins.watch(refresh);
    await this.inTurn(() => this.workspace.watch(refresh));
    await refresh();
  }

  /** Reads `.env`, patchbay.yaml, the plug-ins and the server files again. Broken settings are thrown, and the old ones stay. */
  refresh(): Promise<void> {
    return this.inTurn(async () => {
      if (this.#closed) return;
      try {
        this.env = await readEnv(this);
        const settings = await readSettings(this);
        this.settings = { ...settings, limits: Object.assign(this.limits, settings.limits) };
      } finally {
        await this.reloader.reload();
      }
    });
  }

  /** Changes to the workspace happen one at a time. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Closers run last to first, once every call has ended and while the store is still open. */
  onClose(closer: () => unknown): void {
    this.#closers.push(closer);
  }

  /** Interrupts the calls still running, records them, and closes everything. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.inTurn(() => this.workspace.close());
    this.plugins.close();
    await this.durable.close();
    this.runner.interruptAll();
    await this.catalog.close();
    for (const close of this.#closers.reverse()) await close();
    await this.store.close();
  }
}
