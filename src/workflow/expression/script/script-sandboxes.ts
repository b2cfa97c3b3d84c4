import { Sandbox } from '../sandbox/sandbox.ts';
import { SCRIPT_PARTNER } from './messages.ts';

const MOST_IDLE = 4;

interface Kept {
  sandbox: Sandbox;
  memoryBytes: number;
  swollen: boolean;
}

const idle: Kept[] = [];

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
  const at = idle.findIndex((one) => one.memoryBytes === memoryBytes);
  const [kept = await open(memoryBytes)] = at < 0 ? [] : idle.splice(at, 1);
  try {
    return await work(kept.sandbox);
  } finally {
    kept.sandbox.reset();
    if (!kept.swollen && idle.push(kept) > MOST_IDLE) idle.shift();
  }
}
