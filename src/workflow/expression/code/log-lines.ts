const MOST_LINES = 200;
const LONGEST_LINE = 2000;

/** What a program logs, within bounds. */
export class LogLines {
  readonly #lines: string[] = [];
  #leftOut = 0;

  add(line: string): void {
    const excess = line.length - LONGEST_LINE;
    if (this.#lines.length === MOST_LINES) this.#leftOut++;
    else this.#lines.push(excess > 0 ? `${line.slice(0, LONGEST_LINE)}… (${excess} more characters were cut)` : line);
  }

  get all(): string[] {
    return this.#leftOut > 0 ? [...this.#lines, `… (${this.#leftOut} more lines were cut)`] : this.#lines;
  }
}
