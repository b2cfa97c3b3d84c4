import { stripVTControlCharacters } from 'node:util';
import type { Secrets } from '../base/secrets.ts';

const KEPT_LINES = 500;
const LONGEST_LINE = 2000;

export interface LogLine {
  /** Counts up from 1, so that a reader can ask for what it has not seen. */
  number: number;
  at: string;
  /** `log` is an MCP log message; `patchbay` is a note of ours about the service. */
  source: 'stdout' | 'stderr' | 'log' | 'patchbay';
  text: string;
}

/** A service's most recent lines, without secrets. */
export class ServiceLog {
  /** The number of the latest line. */
  count = 0;
  readonly #secrets: Secrets;
  #lines: LogLine[] = [];

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  add(source: LogLine['source'], line: string): void {
    // Masked first, since a cut could leave the start of a secret.
    const masked = this.#secrets.mask(stripVTControlCharacters(line)).trimEnd();
    if (!masked) return;
    // A slice would keep the whole of a long line in memory; a copy does not.
    const text = masked.length > LONGEST_LINE ? `${Buffer.from(masked.slice(0, LONGEST_LINE))}… (cut)` : masked;
    this.#lines.push({ number: ++this.count, at: new Date().toISOString(), source, text });
    if (this.#lines.length >= 2 * KEPT_LINES) this.#lines = this.#lines.slice(-KEPT_LINES);
  }

  after(number: number): LogLine[] {
    return this.#lines.slice(-KEPT_LINES).filter((line) => line.number > number);
  }
}
