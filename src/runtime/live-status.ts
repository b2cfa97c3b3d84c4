import { randomUUID } from 'node:crypto';
import { PatchbayError } from '../base/errors.ts';
import { countOthersServing, markServing } from '../store/serving-processes.ts';
import type { Runtime } from './runtime.ts';
import { type ServerStatus, serverStatuses } from './server-status.ts';

const ASKED = 'status-asked';
const ANSWER_MS = 10_000;

const answerTopic = (question: string): string => `status-${question}`;

/** Lets other processes on this store ask for the servers' health, so that they need not start the services again. */
export async function answerStatusRequests(runtime: Runtime): Promise<void> {
  const { store, log } = runtime;
  const stop = store.bus.subscribe<string>(ASKED, (question) => {
    store.bus
      .publish(answerTopic(question), serverStatuses(runtime, runtime.baseUrl))
      .catch((error) => log.warn(`Could not answer "patchbay status": ${error}`));
  });
  runtime.onClose(stop);
  await markServing(store.backend, runtime.baseUrl);
}

/** What the process that serves this workspace says, or `undefined` when there is none. */
export async function askForStatus({ store }: Runtime): Promise<ServerStatus[] | undefined> {
  if ((await countOthersServing(store.backend)) === 0) return undefined;
  const question = randomUUID();
  let timer: NodeJS.Timeout | undefined;
  let stop: (() => void) | undefined;
  return new Promise<ServerStatus[]>((resolve, reject) => {
    const silent = '"patchbay serve" is running on this workspace but does not answer. Look at its log, or restart it.';
    timer = setTimeout(() => reject(new PatchbayError('timeout', silent)), ANSWER_MS);
    stop = store.bus.subscribe(answerTopic(question), resolve);
    store.bus.publish(ASKED, question).catch(reject);
  }).finally(() => {
    clearTimeout(timer);
    stop?.();
  });
}
