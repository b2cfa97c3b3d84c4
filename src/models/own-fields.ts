import type { JSONObject, SharedV3ProviderMetadata } from '@ai-sdk/provider';
import { isPlainObject, type PlainObject } from '../base/exact-json.ts';

/** The fields that the package sends back by itself, and those that servers write but refuse to read. */
const NOT_OWN = {
  message: new Set([
    ...['role', 'content', 'tool_calls'],
    ...['function_call', 'refusal', 'annotations', 'audio', 'images', 'index', 'channel', 'token_id', 'token_ids'],
  ]),
  call: new Set(['id', 'index', 'type', 'function']),
};
/** Such a text arrives in pieces, and two alike are no repeat. Others, such as a `format`, come again in every chunk. */
const IN_PIECES = /text|summary|thinking|reasoning|content/;

/**
 * Gathers what a server adds to a Chat Completions reply, such as Gemini's `extra_content` or OpenRouter's
 * `reasoning_details`. It expects them back where they stood, and the package keeps only the standard fields.
 */
export class OwnFields {
  #message: PlainObject = {};
  readonly #calls: { id?: unknown; index?: unknown; fields: PlainObject }[] = [];

  /** Takes a whole reply, or each of its chunks in turn. */
  read(body: unknown): void {
    const [choice] = isPlainObject(body) && Array.isArray(body.choices) ? body.choices : [];
    const message: unknown = choice?.delta ?? choice?.message;
    if (!isPlainObject(message)) return;
    this.#message = joinFields(this.#message, without(message, NOT_OWN.message));
    for (const piece of [message.tool_calls].flat().filter(isPlainObject)) {
      const { id, index } = piece;
      let call = this.#calls.findLast((known) => (id && known.id ? known.id === id : known.index === index));
      if (!call) {
        call = { id, index, fields: {} };
        this.#calls.push(call);
      }
      call.fields = joinFields(call.fields, without(piece, NOT_OWN.call));
    }
  }

  ofMessage(): SharedV3ProviderMetadata | undefined {
    return asMetadata(this.#message);
  }

  /** A call that came without an id is known by its position. */
  ofCall(id: string, position: number): SharedV3ProviderMetadata | undefined {
    return asMetadata((this.#calls.find((call) => call.id === id) ?? this.#calls[position])?.fields ?? {});
  }
}

/** The package spreads what is under this key into the message or call that it writes. */
const asMetadata = (fields: PlainObject): SharedV3ProviderMetadata | undefined =>
  Object.keys(fields).length > 0 ? { openaiCompatible: fields as JSONObject } : undefined;

const without = (fields: PlainObject, names: Set<string>): PlainObject =>
  Object.fromEntries(Object.entries(fields).filter(([name, value]) => !names.has(name) && value !== null));

function joinFields(earlier: PlainObject, later: PlainObject): PlainObject {
  const joined = new Map(Object.entries(earlier));
  for (const [name, value] of Object.entries(later)) joined.set(name, join(joined.get(name), value, name));
  return Object.fromEntries(joined);
}

function join(earlier: unknown, later: unknown, name: string): unknown {
  if (isPlainObject(earlier) && isPlainObject(later)) return joinFields(earlier, later);
  if (Array.isArray(earlier) && Array.isArray(later)) return later.reduce(joinItem, earlier);
  const arePieces =
    typeof earlier === 'string' && typeof later === 'string' && (earlier !== later || IN_PIECES.test(name));
  return arePieces ? earlier + later : (later ?? earlier);
}

/** An item with the `index`, `type` and `id` of the one before it is that one's next piece. */
function joinItem(items: unknown[], item: unknown): unknown[] {
  const last = items.at(-1);
  const continues =
    isPlainObject(last) &&
    isPlainObject(item) &&
    item.index !== undefined &&
    ['index', 'type', 'id'].every((key) => (item[key] ?? last[key]) === (last[key] ?? item[key]));
  return continues ? [...items.slice(0, -1), joinFields(last, item)] : [...items, item];
}
