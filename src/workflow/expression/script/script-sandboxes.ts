import { setImmediate as nextTurn } from 'node:timers/promises';
import { Sandbox } from '../sandbox/sandbox.ts';
import { SCRIPT_PARTNER } from './messages.ts';

const IDLE_MS = 30_000;

interface Kept {
  sandbox: Sandbox;
  memoryBytes: number;
  swollen: boolean;
  expiry?: NodeJS.Timeout;
}

const idle: Kept[] = [];
let lastOpening: Promise<unknown> = Promise.resolve();

/** Opening one holds the thread for some milliseconds, so other callers are served between two. */
function openInTurn(memoryBytes: number): Promise<Kept> {
  const opening = lastOpening.then(() => nextTurn()).then(() => open(memoryBytes));
  lastOpening = opening.then(
    () => {},
    () => {},
  );
  return opening;
}

async function open(memoryBytes: number): Promise<Kept> {
  const onSwollen = (): void => {
    kept.swollen = true;
  };
  const kept: Kept = {
    sandbox: await Sandbox.open(memoryBytes, onSwollen, SCRIPT_PARTNER),
    memoryBytes,
    swollen: false,
  };
  return kept;
}

/** A script's state stays in its sandbox while it waits, so each has one to itself. */
export async function withSandbox<Result>(
  memoryBytes: number,
  work: (sandbox: Sandbox) => Result | Promise<Result>,
): Promise<Result> {
  const at = idle.findLastIndex((one) => one.memoryBytes === memoryBytes);
  const [kept = await openInTurn(memoryBytes)] = at < 0 ? [] : idle.splice(at, 1);
  clearTimeout(kept.expiry);
  try {
    return await work(kept.sandbox);
  } finally {
    kept.sandbox.reset();
    if (!kept.swollen) {
      idle.push(kept);
      kept.expiry = setTimeout(() => idle.splice(idle.indexOf(kept), 1), IDLE_MS).unref();
    }
  }
}
