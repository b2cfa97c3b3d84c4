import type { Engine } from './quickjs.ts';

const BLOCK = 4096;

/**
 * Saves the engine's static data and heap, and gives the function that puts them back. All of the engine's state is
 * there, so that undoes whatever a program did, for a small part of the cost of a new context.
 */
export function takeSnapshot({ memory, stackPointer, layout: { staticEnd, heapStart } }: Engine): () => void {
  const stackTop = stackPointer.value;
  const bytes = Buffer.from(memory.buffer);
  // The allocator marks the start of its free space, so nothing in use lies past the last byte that is not zero.
  const zeros = Buffer.alloc(BLOCK);
  let heapEnd = bytes.length;
  while (zeros.equals(bytes.subarray(heapEnd - BLOCK, heapEnd))) heapEnd -= BLOCK;
  const statics = Buffer.from(bytes.subarray(0, staticEnd));
  const heap = Buffer.from(bytes.subarray(heapStart, heapEnd));
  return () => {
    stackPointer.value = stackTop;
    const current = new Uint8Array(memory.buffer);
    current.set(statics, 0);
    current.set(heap, heapStart);
  };
}
