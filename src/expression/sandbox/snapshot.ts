import type { Engine } from './quickjs.ts';

const BLOCK = 16_384;
/** The stack is the one stretch this long that is still untouched after start-up. */
const STACK_GAP = 2 ** 20;
/** Static variables that are still zero lie just past the last one that is not. */
const MARGIN = 2 * BLOCK;

/**
 * Saves the engine's static data and heap, and gives the function that puts them back. All of the engine's state is
 * there, so that undoes whatever a program did, for a small part of the cost of a new context.
 */
export function takeSnapshot({ memory, stackPointer }: Engine): () => void {
  const stackTop = stackPointer.value;
  const bytes = Buffer.from(memory.buffer);
  const zeros = Buffer.alloc(BLOCK);
  const regions: { start: number; end: number }[] = [];
  for (let start = 0; start < bytes.length; start += BLOCK) {
    if (zeros.equals(bytes.subarray(start, start + BLOCK))) continue;
    const last = regions.at(-1);
    const end = start + BLOCK + MARGIN;
    if (last && start - last.end < STACK_GAP) last.end = end;
    else regions.push({ start, end });
  }
  const saved = regions.map(({ start, end }) => ({ start, copy: Buffer.from(bytes.subarray(start, end)) }));
  return () => {
    stackPointer.value = stackTop;
    const current = new Uint8Array(memory.buffer);
    for (const { start, copy } of saved) current.set(copy, start);
  };
}
