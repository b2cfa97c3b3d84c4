import {
  type CST,
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { ExactNumber, exactNumber } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import { settleNumber } from '../../workflow/definition/yaml-numbers.ts';
import type { Written } from '../../workflow/written.ts';

export type Collection = YAMLMap | YAMLSeq;

/** A map's key with its value, or a list's item, as offsets in the text. */
export interface Entry {
  collection: Collection;
  index: number;
  key: Node | undefined;
  value: Node | undefined;
  /** The key or the dash. */
  start: number;
  /** Just after the colon or the dash. */
  valueStart: number;
  /** The end of the value's last character, before any comment. */
  end: number;
}

/** A parsed file that knows where each entry stands. */
export class YamlText {
  static #latest: YamlText | undefined;
  static #written: Written | undefined;
  readonly source: string;
  readonly document: Document.Parsed;
  #value: { data: unknown } | undefined;

  /** Remembers the latest text, since an edit's result is checked, shown, and then edited again. */
  static of(source: string): YamlText {
    if (YamlText.#latest?.source !== source) YamlText.#latest = new YamlText(source);
    return YamlText.#latest;
  }

  /** For the editor, whose forms must show each value as the workspace's kinds will read it. */
  static readBy(written: Written): void {
    YamlText.#written = written;
    YamlText.#latest = undefined;
  }

  private constructor(source: string) {
    this.source = source;
    this.document = parseDocument(source, {
      keepSourceTokens: true,
      merge: true,
      prettyErrors: false,
      logLevel: 'error',
    });
    readNumbersAsWritten(this.document, YamlText.#written);
  }

  /** Throws when an alias has no anchor. */
  get value(): unknown {
    this.#value ??= { data: this.document.toJS({ maxAliasCount: 10_000 }) };
    return this.#value.data;
  }

  /** The entries along `path`, as far as it leads. */
  trail(path: Path): Entry[] {
    const trail: Entry[] = [];
    let node: unknown = this.document.contents;
    for (const part of path) {
      if (!isCollection(node)) break;
      const index = indexOf(node, part);
      if (index < 0) break;
      const entry = this.entry(node, index);
      trail.push(entry);
      node = entry.value;
    }
    return trail;
  }

  find(path: Path): Entry | undefined {
    return this.trail(path)[path.length - 1];
  }

  node(path: Path): Node | undefined {
    return path.length === 0 ? (this.document.contents ?? undefined) : this.find(path)?.value;
  }

  entry(collection: Collection, index: number): Entry {
    const item: unknown = collection.items[index];
    const key = isPair(item) && isNode(item.key) ? item.key : undefined;
    const held = isPair(item) ? item.value : item;
    const value = isNode(held) ? held : undefined;
    const tokens = (collection.srcToken as CST.BlockSequence | undefined)?.items[index];
    const mark = isPair(item)
      ? item.srcToken?.sep?.find(({ type }) => type === 'map-value-ind')
      : tokens?.start.find(({ type }) => type === 'seq-item-ind');
    const start = key?.range?.[0] ?? mark?.offset ?? value?.range?.[0] ?? 0;
    const valueStart = mark ? mark.offset + 1 : (key?.range?.[1] ?? start);
    return { collection, index, key, value, start, valueStart, end: this.#endOf(value) ?? valueStart };
  }

  /** The entry `step` places further on in the same collection. */
  sibling({ collection, index }: Entry, step: number): Entry | undefined {
    return index + step in collection.items ? this.entry(collection, index + step) : undefined;
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.source.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Just after the line's break. */
  nextLine(offset: number): number {
    return this.source.indexOf('\n', offset) + 1 || this.source.length;
  }

  /** From `offset` up to the line's break. */
  restOfLine(offset: number): string {
    return this.source.slice(offset, this.nextLine(offset)).replace(/\r?\n$/, '');
  }

  column(offset: number): number {
    return offset - this.lineStart(offset);
  }

  /** False for the first key in `- id: a`, which shares its line with the dash. */
  startsLine(offset: number): boolean {
    return this.source.slice(this.lineStart(offset), offset).trim() === '';
  }

  /** Replaces a range. `text` is written with the file's own line breaks. */
  splice(from: number, to: number, text: string): string {
    const lineBreak = /\r?\n/.exec(this.source)?.[0] ?? '\n';
    return this.source.slice(0, from) + text.replaceAll('\n', lineBreak) + this.source.slice(to);
  }

  #endOf(node: Node | undefined): number | undefined {
    if (isCollection(node) && !node.flow) return this.entry(node, node.items.length - 1).end;
    if (!node?.range || isBlank(node)) return undefined;
    const [start, end] = node.range;
    const written = this.source.slice(start, end);
    const keepsBlankLines = isBlockScalar(node) && /^.\d?\+/.test(written);
    return start + written.replace(keepsBlankLines ? /\r?\n$/ : /(\r?\n *)+$/, '').length;
  }
}

/** As when a file loads: a long number keeps its digits, and one such as `01234` its spelling. */
function readNumbersAsWritten(document: Document, written: Written | undefined): void {
  visit(document, {
    Scalar(role, scalar, ancestors) {
      const { value, source = '' } = scalar;
      if (typeof value !== 'number' || source === String(value) || !Number.isFinite(value)) return;
      const exact = exactNumber(source);
      if (role !== 'key' && exact instanceof ExactNumber && exact.digits === source) scalar.value = exact;
      else {
        const path = ancestors.filter(isPair).map(({ key }) => String(key));
        settleNumber(scalar, { path, isKey: role === 'key', type: undefined }, written);
      }
    },
  });
}

export function indexOf(collection: Collection, part: string | number): number {
  if (isSeq(collection)) return typeof part === 'number' && part in collection.items ? part : -1;
  return isMap(collection) ? collection.items.findIndex(({ key }) => isScalar(key) && String(key.value) === part) : -1;
}

/** Nothing is written after the colon or the dash. */
export const isBlank = (node: Node | undefined): boolean => !node?.range || node.range[0] === node.range[1];

export const isBlockScalar = (node: unknown): boolean => isScalar(node) && node.type?.startsWith('BLOCK') === true;
