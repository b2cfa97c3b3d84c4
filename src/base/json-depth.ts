import { closingQuote } from './exact-json.ts';

const [QUOTE, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [34, 91, 93, 123, 125];

/** Checked on the text, since parsing a deep document is itself slow and what comes after it recurses. */
export function nestsDeeperThan(json: string, limit: number): boolean {
  if (json.length <= limit * 2) return false;
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(json, at);
    else if (code === CLOSE_LIST || code === CLOSE_MAP) depth--;
    else if ((code === OPEN_LIST || code === OPEN_MAP) && ++depth > limit) return true;
  }
  return false;
}
