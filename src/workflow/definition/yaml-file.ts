import {
  Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  parseDocument,
  type YAMLMap,
  YAMLParseError,
} from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { Path, Report } from '../../base/source-place.ts';
import type { Written } from '../written.ts';
import { isError, type Problem } from './problems.ts';
import { checkShape } from './shape-problems.ts';
import { tooLargeToParse } from './yaml-bounds.ts';
import { findTraps, type Trap } from './yaml-traps.ts';

/** Starts the text that stands in for a file which cannot be read. The reason follows. */
export const UNREADABLE = '# Patchbay cannot read this file: ';

/** A parsed YAML file and the problems found in it, each with its line and column. */
export class YamlFile {
  readonly name: string;
  readonly problems: Problem[] = [];
  /** `undefined` when the text is not valid YAML. */
  readonly data: unknown;
  readonly #text: string;
  /** The syntax tree is many times the size of the data, so it is parsed again if a place is needed much later. */
  #parsed: WeakRef<{ document: Document; lines: LineCounter }> | undefined;

  /** `written` is for a server file that is to run. */
  constructor(name: string, source: string, written?: Written) {
    this.name = name;
    // YAML counts a lone carriage return as a line break, but the parser does not.
    const text = source.replace(/^\uFEFF/, '').replace(/\r(?!\n)/g, '\n');
    const refusal = unreadable(text) ?? tooLargeToParse(text);
    this.#text = refusal ? '' : text;
    this.guard([], () => {
      const { document } = this.#parse();
      for (const { severity = 'error', offset, message, remedy } of refusal
        ? [refusal]
        : findTraps(document, text, written))
        this.problems.push(this.#problem(severity, offset, [], message, remedy));
    });
    // The traps have bounded the aliases.
    if (!this.failed) this.data = this.guard([], () => this.#parse().document.toJS({ maxAliasCount: -1 }));
  }

  /** Whatever is thrown while one part of a file loads is a fault of that part, and of nothing else. */
  guard<Result>(path: Path, load: () => Result): Result | undefined {
    try {
      return load();
    } catch (error) {
      this.reportThrown(path, error);
      return undefined;
    }
  }

  reportThrown(path: Path, error: unknown): void {
    const cause = error instanceof RangeError ? 'it is too large, or nests too deeply' : messageOf(error);
    this.report(path, `This cannot be loaded: ${cause.replace(/\.$/, '')}.`, 'Correct or simplify it.');
  }

  get failed(): boolean {
    return this.problems.some(isError);
  }

  readonly report: Report = (path, message, remedy, line) => {
    this.problems.push(this.#problem('error', this.#offsetOf(path, line), path, message, remedy));
  };

  /** The value at `path` as the schema reads it, or `undefined` once its faults are reported. */
  check<Shape>(schema: z.ZodType<Shape>, value: unknown, path: Path): Shape | undefined {
    return checkShape(schema, value, path, this.report);
  }

  /** A problem placed in this file but not added to it, for checks that are made again as other things change. */
  problemAt(severity: Problem['severity'], path: Path, message: string, remedy: string): Problem {
    return this.#problem(severity, this.#offsetOf(path), path, message, remedy);
  }

  #parse(): { document: Document; lines: LineCounter } {
    const kept = this.#parsed?.deref();
    if (kept) return kept;
    const lines = new LineCounter();
    // Repeated keys are found with the traps: the parser's own check takes quadratic time.
    const options = { lineCounter: lines, merge: true, prettyErrors: false, uniqueKeys: false, intAsBigInt: true };
    let document: Document;
    try {
      document = parseDocument(this.#text, { ...options, logLevel: 'error' });
    } catch (error) {
      // The parser gives up at the last line that it counted.
      const offset = lines.lineStarts.at(-1) ?? 0;
      document = new Document();
      document.errors.push(new YAMLParseError([offset, offset], 'RESOURCE_EXHAUSTION', messageOf(error)));
    }
    const parsed = { document, lines };
    this.#parsed = new WeakRef(parsed);
    return parsed;
  }

  #problem(severity: Problem['severity'], offset: number, path: Path, message: string, remedy: string): Problem {
    const { line, col } = this.#parse().lines.linePos(offset);
    return { severity, file: this.name, line: Math.max(line, 1), column: Math.max(col, 1), path, message, remedy };
  }

  /** The start of the deepest key or item on the path that the file has, or of a line in the `|` block there. */
  #offsetOf(path: Path, line?: number): number {
    const { document, lines } = this.#parse();
    let node: unknown = document.contents;
    let offset = 0;
    for (const segment of path) {
      if (isAlias(node)) node = node.resolve(document);
      let start: unknown;
      if (isMap(node)) {
        const pair = pairsOf(node).get(String(segment));
        [start, node] = [pair?.key, pair?.value];
      } else if (isSeq(node)) {
        start = node.items[Number(segment)];
        node = start;
      }
      if (!isNode(start)) break;
      offset = start.range?.[0] ?? offset;
    }
    if (!line || !isScalar(node) || node.type !== 'BLOCK_LITERAL' || !node.range) return offset;
    const lineStart = lines.lineStarts[lines.linePos(node.range[0]).line + line - 1];
    return lineStart === undefined ? offset : lineStart + this.#text.slice(lineStart).search(/[^ ]|$/);
  }
}

function unreadable(text: string): Trap | undefined {
  if (!text.startsWith(UNREADABLE)) return undefined;
  const message = `The file cannot be read: ${text.slice(UNREADABLE.length)}.`;
  return { offset: 0, message, remedy: 'Check the file and its permissions.' };
}

const indexes = new WeakMap<YAMLMap, Map<string, Pair>>();

/** Searching a map of thousands of tools for each of thousands of problems would take quadratic time. */
function pairsOf(map: YAMLMap): Map<string, Pair> {
  let pairs = indexes.get(map);
  if (!pairs) {
    pairs = new Map(
      map.items.flatMap((pair) => (isScalar(pair.key) ? [[String(pair.key.source), pair] as const] : [])),
    );
    indexes.set(map, pairs);
  }
  return pairs;
}
