import { randomUUID } from 'node:crypto';
import { ExactNumber, isPlainObject, parseJson } from '../base/exact-json.ts';

// The providers' packages read and write JSON themselves, which would round a long number or turn it into text. So it
// passes through them as a marked string, and is a bare number again on the other side.

const MARK = `${randomUUID()}:`;
/** The quotes are escaped where the JSON is inside a string, as a call's arguments are in most APIs. */
const MARKED = new RegExp(String.raw`\\?"${MARK}([^"\\]+)\\?"`, 'g');

export function markNumbers<Value>(value: Value): Value {
  if (value instanceof ExactNumber) return `${MARK}${value}` as Value;
  if (Array.isArray(value)) return value.map(markNumbers) as Value;
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, markNumbers(inner)])) as Value;
}

export const unmarkNumbers = (json: string): string => json.replace(MARKED, '$1');

/** For Anthropic's replies, in which a call's arguments are an object and not text. */
export function markToolInputs(response: Response): Response {
  if (!response.ok || !response.body) return response;
  const isStream = response.headers.get('content-type')?.includes('event-stream');
  let held = '';
  const marking = new TransformStream<string, string>({
    transform(chunk, output) {
      const end = isStream ? chunk.lastIndexOf('\n') + 1 : 0;
      if (end > 0) output.enqueue((held + chunk.slice(0, end)).replace(/(?<=^|\n)(data:)([^\n]*)/g, markEvent));
      held = end > 0 ? chunk.slice(end) : held + chunk;
    },
    flush: (output) => output.enqueue(markInputs(held)),
  });
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(marking);
  return new Response(text.pipeThrough(new TextEncoderStream()), response);
}

const markEvent = (_line: string, field: string, json: string): string => field + markInputs(json);

function markInputs(json: string): string {
  if (!json.includes('"tool_use"')) return json;
  try {
    return JSON.stringify(markNumbers(parseJson(json)));
  } catch {
    // The package reports what is wrong with it.
    return json;
  }
}
