import { withExactContent } from '../exact-content.ts';

/** Passes a JSON body or an event stream on, with `forSdk` applied to each message. */
export function exactBody(
  isStream: boolean,
  forSdk: (text: string) => string = withExactContent,
): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder();
  const rewrite = isStream ? eventRewriter(forSdk) : undefined;
  let body = '';
  return new TransformStream({
    transform(chunk, controller) {
      const text = decoder.decode(chunk, { stream: true });
      if (rewrite) controller.enqueue(Buffer.from(rewrite(text)));
      else body += text;
    },
    flush(controller) {
      if (body) controller.enqueue(Buffer.from(forSdk(body)));
    },
  });
}

/**
 * Holds an event's data back until the event ends. Its other lines go on at once. `eventsource-parser` would also hold
 * back an event whose last line ends in a bare CR, until more bytes came.
 */
function eventRewriter(exact: (text: string) => string): (text: string) => string {
  let unfinished = '';
  let afterReturn = false;
  let data: string[] = [];
  const take = (line: string): string => {
    if (line.startsWith('data:')) {
      data.push(line.slice('data:'.length).replace(/^ /, ''));
      return '';
    }
    if (line || data.length === 0) return `${line}\n`;
    const message = exact(data.join('\n'));
    data = [];
    return `data: ${message.replaceAll('\n', '\ndata: ')}\n\n`;
  };
  return (text) => {
    const lines = (afterReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/);
    afterReturn = text.endsWith('\r');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    return lines.map(take).join('');
  };
}
