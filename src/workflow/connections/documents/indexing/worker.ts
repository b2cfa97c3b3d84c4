import { parentPort, workerData } from 'node:worker_threads';
import { toPatchbayError } from '../../../../base/errors.ts';
import { deleteIndex, isDamage } from '../../../../store/document-index.ts';
import { FolderIndex } from './folder-index.ts';
import type { Reply, Request, Start } from './index-thread.ts';

// The thread that keeps one folder's index and answers questions about it.

const { folder, indexFile, limits } = workerData as Start;
const send = (reply: Reply): void => parentPort?.postMessage(reply);

// A damaged index is deleted, and the thread that takes this one's place builds it again.
process.on('uncaughtExceptionMonitor', (error) => isDamage(error) && deleteIndex(indexFile));

const index = new FolderIndex(folder, indexFile, limits, () => send({ id: 'changed' }));

parentPort?.on('message', async ({ id, method, args, limits }: Request) => {
  try {
    index.setLimits(limits);
    send({ id, value: await Reflect.apply(index[method], index, args) });
  } catch (thrown) {
    if (isDamage(thrown)) throw thrown;
    const { code, message, retry } = toPatchbayError(thrown);
    send({ id, error: { code, message, retry } });
  }
  if (method === 'close') process.exit();
});
