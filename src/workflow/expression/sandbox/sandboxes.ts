import { PatchbayError } from '../../../base/errors.ts';
import type { Sandbox } from './sandbox.ts';

// This thread's sandboxes, by memory limit. They keep nothing between calls, so workspaces can share them.
const ready = new Map<number, Sandbox>();
const opening = new Map<number, Promise<void>>();

export function openSandbox(memoryBytes: number): Promise<void> {
  const opened = opening.get(memoryBytes) ?? replace(memoryBytes);
  opening.set(memoryBytes, opened);
  return opened;
}

async function replace(memoryBytes: number): Promise<void> {
  const { Sandbox } = await import('./sandbox.ts');
  // WebAssembly memory never shrinks, so a swollen sandbox serves only until a new one is ready, if one can be had.
  const onSwollen = (): void => void replace(memoryBytes).catch(() => {});
  ready.set(memoryBytes, await Sandbox.open(memoryBytes, onSwollen));
}

export function sandboxFor(memoryBytes: number): Sandbox {
  const sandbox = ready.get(memoryBytes);
  if (!sandbox) throw new PatchbayError('internal', 'An expression ran before the sandbox was loaded.');
  return sandbox;
}
