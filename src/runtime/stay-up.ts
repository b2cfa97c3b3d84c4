import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.ts';
import type { Log } from '../base/log.ts';
import type { Store } from '../store/store.ts';
import { voidMovedCredentials } from './personal-targets.ts';
import type { Runtime } from './runtime.ts';
import { followTriggers } from './triggers/follow-triggers.ts';

const STORE_CHECK_MS = 250;
const DIGESTS_AFTER_MS = 2000;

/** Turns an open runtime into a serving one. */
export async function stayUp(runtime: Runtime): Promise<void> {
  await prepareForCalls(runtime);
  await startBackgroundWork(runtime);
}

/** The part that must come before the first call. */
export async function prepareForCalls(runtime: Runtime, { schedules = true } = {}): Promise<void> {
  const { env, log, wrappers, store, durable } = runtime;
  wrappers.configure({ admission: true });
  runtime.onClose(logOutages(store, log));
  const collector = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT;
  if (collector && env.OTEL_SDK_DISABLED !== 'true') {
    const { Tracing } = await import('../calls/tracing.ts');
    const settings = { env, log, instanceId: store.backend.processTag };
    wrappers.configure({ tracing: await Tracing.start(settings, runtime.secrets) });
  }
  if (store.backend.kind === 'postgres' && env.PATCHBAY_DATABASE_URL) {
    const { PostgresTaskQueue } = await import('./operations/task-queue.ts');
    const queue = new PostgresTaskQueue(runtime, env.PATCHBAY_DATABASE_URL);
    durable.queue = queue;
    runtime.onClose(() => queue.close());
  }
  await followTriggers(runtime, { schedules });
}

/** Follows the files, and keeps every hosted service running. */
export async function startBackgroundWork(runtime: Runtime): Promise<void> {
  const { catalog, log, store, keyring } = runtime;
  if (keyring.current !== keyring.secrets[0])
    log.warn(
      'The store is still under PATCHBAY_PREVIOUS_SECRET. Once every process has both, run "patchbay secret rotate".',
    );
  const start = (id: string): void => {
    for (const provider of catalog.servers.get(id)?.providers ?? []) void provider.ready?.();
    voidMovedCredentials(catalog, store, id).catch((error) => log.warn(messageOf(error)));
  };
  catalog.events.on('changed', start);
  keepDigestsSoon(runtime);
  for (const id of catalog.servers.keys()) start(id);
  await runtime.watch().catch((error) => log.warn(`Changes to files will not be noticed: ${messageOf(error)}`));
}

/** Not at once, so that it adds nothing to start-up. */
function keepDigestsSoon(runtime: Runtime): void {
  const closing = new AbortController();
  const keeping = sleep(DIGESTS_AFTER_MS, undefined, { signal: closing.signal, ref: false }).then(
    async () => (await import('../calls/insights/keep-digests.ts')).keepDigests(runtime, closing.signal),
    () => {},
  );
  runtime.onClose(() => {
    closing.abort();
    return keeping;
  });
}

/** Logs once when the store fails and once when it is back. Returns the function that stops. */
function logOutages(store: Store, log: Log): () => void {
  let failing = false;
  const timer = setInterval(() => {
    const { failure } = store.writer;
    if (failure && !failing) log.error(`Calls are refused until they can be recorded. ${failure.message}`);
    if (failing && !failure) log.info('Calls can be recorded again.');
    failing = !!failure;
  }, STORE_CHECK_MS).unref();
  return () => clearInterval(timer);
}
