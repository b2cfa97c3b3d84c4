import {
  isPlainObject,
  mayHoldLongNumbers,
  type PlainObject,
  parseJson,
  parseMarked,
  withNumbersAsText,
  writeMarked,
} from '../base/exact-json.ts';
import { canonicalLength } from '../base/json-scan.ts';
import { JsonText, LONG_TEXT, lazilyParsed } from '../base/json-text.ts';

/** Carries the data of a result past the SDK's transports, which would round its long numbers. */
const EXACT_PARTS = `patchbay/${crypto.randomUUID()}`;

/** A task's status carries the tool's result one level down. */
const innermost = (result: PlainObject): PlainObject => (isPlainObject(result.result) ? result.result : result);

/** Parses a service's message. Only data keeps long numbers: the protocol's own, such as a progress, must stay plain. */
export function parseMessage(text: string): unknown {
  if (!mayHoldLongNumbers(text)) return JSON.parse(text);
  const exact = parseJson(text);
  if (withNumbersAsText(exact).value === exact) return exact;
  const message = JSON.parse(text);
  if (!isPlainObject(message.result)) return message;
  const { structuredContent, tools } = innermost(exact.result);
  innermost(message.result)[EXACT_PARTS] = writeMarked({ structuredContent, tools });
  return message;
}

const STRUCTURED = '"structuredContent":';
const WORTH_KEEPING = 4000;

/** As `parseMessage`, but long structured content stays text. That cannot pass through the SDK's transports. */
export function parseKeepingText(text: string): unknown {
  const start = text.length < WORTH_KEEPING ? -1 : text.indexOf(STRUCTURED);
  if (start < 0) return parseMessage(text);
  const from = start + STRUCTURED.length;
  const rest = Buffer.from(text.slice(from).trimEnd());
  const length = canonicalLength(rest);
  if (length < LONG_TEXT) return parseMessage(text);
  const content = new JsonText(rest.toString('utf8', 0, length), { longNumbers: false });
  const message = parseMessage(`${text.slice(0, from)}"${EXACT_PARTS}"${rest.toString('utf8', length)}`) as PlainObject;
  // Only the parser can tell that this was the result's own member.
  if (
    !isPlainObject(message.result) ||
    message.result.structuredContent !== EXACT_PARTS ||
    EXACT_PARTS in message.result
  )
    return parseMessage(text);
  return { ...message, result: lazilyParsed({ ...message.result, structuredContent: content }) };
}

/** The same as `parseMessage`, as text for the SDK to parse. */
export function withExactContent(text: string): string {
  if (!mayHoldLongNumbers(text)) return text;
  try {
    return JSON.stringify(parseMessage(text));
  } catch {
    // The SDK reports what is not JSON.
    return text;
  }
}

/** The long result of one request, which goes round the SDK's transport so that it is parsed once, or not at all. */
export class KeptResult {
  readonly #id: number;
  #result: PlainObject | undefined;

  constructor(id: number) {
    this.#id = id;
  }

  /** As `withExactContent`, but a long result is replaced by an empty one. */
  readonly forSdk = (text: string): string => {
    if (text.length < WORTH_KEEPING || this.#result) return withExactContent(text);
    try {
      const message = parseKeepingText(text) as PlainObject;
      if (message.id !== this.#id || !isPlainObject(message.result)) return JSON.stringify(message);
      this.#result = message.result;
      return JSON.stringify({ ...message, result: {} });
    } catch {
      return text;
    }
  };

  /** It is let go of here, since the transport outlives the call. */
  take(): PlainObject | undefined {
    const result = this.#result;
    this.#result = undefined;
    return result;
  }
}

/** Puts back into a result what `parseMessage` set aside. */
export function withEveryDigit(result: PlainObject): PlainObject {
  const holder = innermost(result);
  const parts = holder[EXACT_PARTS];
  if (typeof parts !== 'string') return result;
  delete holder[EXACT_PARTS];
  Object.assign(holder, parseMarked(parts));
  return result;
}

/** A message that the SDK's transport can write out, for `serviceFetch` to take the marks off. */
export const withMarkedNumbers = <Message>(message: Message): Message => JSON.parse(writeMarked(message));
