import type { CallToolResult, ContentBlock, ReadResourceResult } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { parseExactJson } from '../base/exact-json.ts';
import type { Limits } from '../base/limits.ts';
import { formatBytes } from '../base/quantities.ts';
import type { Signer } from '../base/signer.ts';
import type { Runs } from '../store/runs.ts';
import { countFitting, cutEverywhere, cutItems, cutText, mainList } from './cut-result.ts';
import type { Run } from './run.ts';
import { textOf } from './tool-result.ts';

export const RESULT_LINK_PREFIX = 'patchbay://results/';

const LIST_OR_OBJECT = /^\s*[[{]/;

/** The run, whether the rest is counted in items or in characters, and where it starts. */
type Position = [run: string, unit: 'items' | 'characters', from: number];

/** Keeps a long result from filling a model's context, and serves the rest from the run's record. */
export class LongResults {
  readonly #limits: Limits;
  readonly #signer: Signer;
  readonly #runs: Runs;

  constructor(limits: Limits, signer: Signer, runs: Runs) {
    this.#limits = limits;
    this.#signer = signer;
    this.#runs = runs;
  }

  /** Only text counts: a model does not read an image as characters. */
  shorten(result: CallToolResult, run: Run): CallToolResult {
    const limit = this.#limits.result;
    let characters = 0;
    for (const block of result.content) if (block.type === 'text') characters += block.text.length;
    if (characters * 3 <= limit || (characters <= limit && Buffer.byteLength(textOf(result)) <= limit)) return result;
    const { text, value, position, shown } = cut(result, run.id, limit);
    // The rest is read from the record, where sensitive fields and secrets are masked.
    const uri = run.sensitive || run.holdsSecret(textOf(result)) ? undefined : this.#link(position);
    const remedy = uri ? `Ask for less, or read the resource ${uri} for the rest.` : 'Ask for less.';
    const notice = `[Shortened: the result is over ${formatBytes(limit)}. ${shown} ${remedy}]`;
    const content: ContentBlock[] = [
      { type: 'text', text },
      ...result.content.filter((block) => block.type !== 'text'),
      { type: 'text', text: notice },
    ];
    // Earlier revisions have no links, and their clients refuse a result that holds one.
    if (uri && (run.call.client.protocolVersion ?? '') >= '2025-06-18')
      content.push({ type: 'resource_link', uri, name: 'The rest of the result' });
    run.facts = { ...run.facts, resultShortened: true };
    return { ...result, content, ...(result.structuredContent !== undefined && { structuredContent: value }) };
  }

  /** The link cannot be guessed, which is all that tells apart the callers of a public server. */
  async read(uri: string, identity: Identity): Promise<ReadResourceResult> {
    const position = this.#signer.verify<Position>('result', uri.slice(RESULT_LINK_PREFIX.length));
    const record = position && (await this.#runs.get(position[0]));
    if (!position || record?.caller.id !== identity.caller.id) {
      throw new PatchbayError(
        'not_found',
        'This link is to a result that is gone, or is not yours. Call the tool again.',
      );
    }
    const [run, unit, from] = position;
    const result = record.result as CallToolResult;
    const page = unit === 'items' ? this.#itemsFrom(result, from) : this.#textFrom(result, from);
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

  #itemsFrom(result: CallToolResult, from: number): { text: string; end: number; total: number } {
    const items = mainList(valueIn(result))?.items ?? [];
    const end = from + Math.max(1, countFitting(items, from, this.#limits.result - 1));
    return { text: JSON.stringify(items.slice(from, end)), end, total: items.length };
  }

  #textFrom(result: CallToolResult, from: number): { text: string; end: number; total: number } {
    const whole = textOf(result);
    const text = cutText(whole.slice(from), this.#limits.result);
    return { text, end: from + text.length, total: whole.length };
  }

  #link(position: Position): string {
    return RESULT_LINK_PREFIX + this.#signer.sign('result', position);
  }
}

function valueIn(result: CallToolResult): unknown {
  if (result.structuredContent !== undefined) return result.structuredContent;
  const text = textOf(result);
  try {
    return LIST_OR_OBJECT.test(text) ? parseExactJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function cut(
  result: CallToolResult,
  run: string,
  limit: number,
): { text: string; value: unknown; position: Position; shown: string } {
  const whole = textOf(result);
  const value = valueIn(result);
  const isJson = typeof value === 'object' && value !== null && LIST_OR_OBJECT.test(whole);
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
  const text = cutText(whole, limit);
  const shown = `It shows the first ${text.length} of ${whole.length} characters.`;
  return { text, value: shorter, position: [run, 'characters', text.length], shown };
}
