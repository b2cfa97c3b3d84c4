import { parseExactJson } from '../base/exact-json.ts';
import { isPlainObject } from '../base/plain-object.ts';

/** The field of a result that holds its structured content with every digit, when reading it lost one. */
export const EXACT_CONTENT = 'patchbay/exactContent';

const LONG_NUMBER = /[\d.]{16}/;

/** A task's status carries the tool's result one level down. */
const toolResultIn = (message: unknown) => {
  const result = Object(Object(message).result);
  return isPlainObject(result.result) ? result.result : result;
};

/**
 * Adds `EXACT_CONTENT` to a message that was parsed from `text`, and says whether it had to. The rest of the message
 * keeps its numbers: a bound in a schema, for one, must not become text.
 */
export function addExactContent(message: unknown, text: string): boolean {
  const result = toolResultIn(message);
  if (result.structuredContent === undefined || !LONG_NUMBER.test(text)) return false;
  const exact = toolResultIn(parseExactJson(text)).structuredContent;
  if (JSON.stringify(exact) === JSON.stringify(result.structuredContent)) return false;
  result[EXACT_CONTENT] = exact;
  return true;
}

/** The same for a message that the SDK is about to parse. */
export function withExactContent(text: string): string {
  if (!LONG_NUMBER.test(text)) return text;
  try {
    const message: unknown = JSON.parse(text);
    return addExactContent(message, text) ? JSON.stringify(message) : text;
  } catch {
    // The SDK reports what is not JSON.
    return text;
  }
}
