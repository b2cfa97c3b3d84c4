/**
 * Passes a reply's body on, and fails with `tooLarge` past the limit. In an event stream the limit is on each event.
 * `arrived` is given each chunk's size, and the size so far of the body or event that it belongs to.
 */
export function limitedBody(
  mostBytes: number,
  isStream: boolean,
  tooLarge: (mostBytes: number) => Error,
  arrived?: (bytes: number, soFar: number) => void,
): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      const lastEnd = isStream ? Math.max(bytes.lastIndexOf('\n\n'), bytes.lastIndexOf('\n\r\n')) : -1;
      size += lastEnd < 0 ? bytes.length : bytes.indexOf('\n');
      if (size > mostBytes) throw tooLarge(mostBytes);
      const ended = size;
      if (lastEnd >= 0) size = bytes.length - lastEnd;
      arrived?.(bytes.length, Math.max(ended, size));
      controller.enqueue(chunk);
    },
  });
}
