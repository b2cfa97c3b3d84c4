import type { CallToolResult, ContentBlock, ReadResourceResult } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { isPlainObject, parseJson } from '../base/exact-json.ts';
import { JsonText, unparsed } from '../base/json-text.ts';
import type { Limits } from '../base/limits.ts';
import { formatBytes } from '../base/quantities.ts';
import type { Signer } from '../base/signer.ts';
import type { Runs } from '../store/runs.ts';
import { countFitting, cutEverywhere, cutItems, cutText, mainList } from './cut-result.ts';
import { pickHint, withPickHint } from './pick-hint.ts';
import type { Run } from './run.ts';

export const RESULT_LINK_PREFIX = 'patchbay://results/';

const LIST_OR_OBJECT = /^\s*[[{]/;
const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|csv)\b/;

/** The run, whether the rest is counted in items or in characters, and where it starts. */
type Position = [run: string, unit: 'items' | 'characters', from: number];

/** Keeps a long result from filling a model's context, and serves the rest from the run's record. */
export class LongResults {
  readonly #limits: Limits;
  readonly #signer: Signer;
  readonly #runs: Runs;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(limits: Limits, signer: Signer, runs: Runs) {
    this.#limits = limits;
    this.#signer = signer;
    this.#runs = runs;
  }

  /** Some clients give a model the blocks and others the structured content, so the limit and the notice are for both. */
  shorten(result: CallToolResult, run: Run): CallToolResult {
    const limit = this.#limits.result;
    const { text: fullText, value } = formsOf(result, limit);
    if (Buffer.byteLength(fullText) <= limit) return withPickHint(result, fullText, run);
    const part = cut(fullText, value, run.id, limit);
    // The rest is read from the record, where more may be masked than here.
    const uri = run.sensitive || run.holdsSecret(fullText) ? undefined : this.#link(part.position);
    const remedy = uri ? `Ask for less, or read the resource ${uri} for the rest.` : 'Ask for less.';
    const notice = `Shortened: the result is over ${formatBytes(limit)}. ${part.shown} ${pickHint(value, run)}${remedy}`;
    const keepsBlocks = Buffer.byteLength(readableText(result)) <= limit;
    const content: ContentBlock[] = [
      { type: 'text', text: part.text },
      ...result.content.filter((block) => keepsBlocks || textIn(block) === undefined),
      { type: 'text', text: `[${notice}]` },
    ];
    // Earlier revisions have no links, and their clients refuse a result that holds one.
    if (uri && (run.call.client.protocolVersion ?? '') >= '2025-06-18')
      content.push({ type: 'resource_link', uri, name: 'The rest of the result' });
    run.record.note({ resultShortened: true });
    const { structuredContent: _full, ...shortened } = { ...result, content };
    if (result.structuredContent === undefined) return shortened;
    const structuredContent = withNotice(part.value, notice);
    if (run.operation.fitsOutput?.(structuredContent) ?? true) return { ...shortened, structuredContent };
    // Clients take only an error without the structured content that a schema promises.
    content.push({ type: 'text', text: '[The call itself succeeded. Only its result is incomplete.]' });
    return { ...shortened, isError: true };
  }

  /** One at a time, since each loads a whole record. */
  read(uri: string, identity: Identity): Promise<ReadResourceResult> {
    const page = this.#reading.then(() => this.#read(uri, identity));
    this.#reading = page.catch(() => {}).then(() => {});
    return page;
  }

  /** The link cannot be guessed, which is all that tells apart the callers of a public server. */
  async #read(uri: string, identity: Identity): Promise<ReadResourceResult> {
    const position = this.#signer.verify<Position>('result', uri.slice(RESULT_LINK_PREFIX.length));
    const record = position && (await this.#runs.get(position[0]));
    if (!position || record?.caller.id !== identity.caller.id) {
      throw new PatchbayError(
        'not_found',
        'This link is to a result that is gone, or is not yours. Call the tool again.',
      );
    }
    const [run, unit, from] = position;
    const { text, value } = formsOf(record.result as CallToolResult, this.#limits.result);
    const page = unit === 'items' ? this.#itemsFrom(value, from) : this.#textFrom(text, from);
    const contents = [{ uri, mimeType: unit === 'items' ? 'application/json' : 'text/plain', text: page.text }];
    if (page.end < page.total) {
      const next = this.#link([run, unit, page.end]);
      contents.push({
        uri: next,
        mimeType: 'text/plain',
        text: `[These are ${unit} ${from + 1} to ${page.end} of ${page.total}. Read ${next} for more.]`,
      });
    }
    return { contents };
  }

  #itemsFrom(value: unknown, from: number): { text: string; end: number; total: number } {
    const items = mainList(value)?.items ?? [];
    const end = from + Math.max(1, countFitting(items, from, this.#limits.result - 1));
    return { text: JSON.stringify(items.slice(from, end)), end, total: items.length };
  }

  #textFrom(fullText: string, from: number): { text: string; end: number; total: number } {
    const text = cutText(fullText.slice(from), this.#limits.result);
    return { text, end: from + text.length, total: fullText.length };
  }

  #link(position: Position): string {
    return RESULT_LINK_PREFIX + this.#signer.sign('result', position);
  }
}

/** What a model reads of a block as characters. It reads no image, sound or other file that way. */
function textIn(block: ContentBlock): string | undefined {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return JSON.stringify(block);
  if (block.type !== 'resource') return undefined;
  const { uri, mimeType = '', text, blob } = Object(block.resource);
  const body = text ?? (TEXT_TYPE.test(mimeType) ? Buffer.from(String(blob), 'base64').toString() : undefined);
  return body === undefined ? undefined : `[${uri}]\n${body}`;
}

const readableText = ({ content }: CallToolResult): string =>
  content.flatMap((block) => textIn(block) ?? []).join('\n');

/** The text that is too long, if any is, and the value that the result holds. */
function formsOf(result: CallToolResult, limit: number): { text: string; value: unknown } {
  const text = readableText(result);
  const { structuredContent } = unparsed(result);
  if (structuredContent instanceof JsonText && structuredContent.text === text && Buffer.byteLength(text) <= limit)
    return { text, value: undefined };
  const value = result.structuredContent;
  if (value === undefined) return { text, value: Buffer.byteLength(text) > limit ? jsonIn(text) : undefined };
  return { text: Buffer.byteLength(text) > limit ? text : JSON.stringify(value), value };
}

function jsonIn(text: string): unknown {
  try {
    return LIST_OR_OBJECT.test(text) ? parseJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function withNotice(value: unknown, $shortened: string): unknown {
  if (Array.isArray(value)) return [...value, { $shortened }];
  return isPlainObject(value) ? { $shortened, ...value } : `${value} [${$shortened}]`;
}

function cut(
  fullText: string,
  value: unknown,
  run: string,
  limit: number,
): { text: string; value: unknown; position: Position; shown: string } {
  // Text that is more than the value's JSON is cut as text, so that none of it is dropped.
  const isJson = typeof value === 'object' && value !== null && jsonIn(fullText) !== undefined;
  const byItems = isJson ? cutItems(value, limit) : undefined;
  if (byItems && byItems.kept < byItems.list.items.length) {
    const { kept, list } = byItems;
    const shown = `It shows the first ${kept} of ${list.items.length} items${list.path.length > 0 ? ` in "${list.path.join('.')}"` : ''}.`;
    return { text: JSON.stringify(byItems.value), value: byItems.value, position: [run, 'items', kept], shown };
  }
  const shorter = value === undefined ? undefined : cutEverywhere(value, limit);
  if (isJson) {
    return {
      text: JSON.stringify(shorter),
      value: shorter,
      position: [run, 'characters', 0],
      shown: 'Its long texts and lists are cut.',
    };
  }
  const text = cutText(fullText, limit);
  const shown = `It shows the first ${text.length} of ${fullText.length} characters.`;
  return { text, value: shorter, position: [run, 'characters', text.length], shown };
}
