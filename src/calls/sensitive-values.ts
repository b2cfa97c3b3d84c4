export const SENSITIVE_MARK = '[sensitive]';

/** A shorter value counts only where it stands by itself: as part of a word it would match everywhere. */
const SHORTEST = 3;
const WORD_CHARACTER = /[a-z\d]/i;

/** The values that one call must keep out of its records, in each form that they take inside a text. */
export class SensitiveValues {
  readonly all = new Set<string>();
  /** The lengths of the values by how they start, longest first, so that one pass over a text finds them all. */
  readonly #lengths = new Map<string, number[]>();
  #hasShort = false;

  add(value: string): void {
    if (value.trim() === '' || this.all.has(value)) return;
    const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
    const pathEncoded = encodeURIComponent(Buffer.from(value).toString());
    const quoted = [JSON.stringify(value).slice(1, -1), value.replaceAll('"', '""'), value.replaceAll("'", "''")];
    for (const form of [value, formEncoded, pathEncoded, ...quoted]) {
      this.all.add(form);
      this.#hasShort ||= form.length < SHORTEST;
      const start = form.slice(0, SHORTEST);
      const lengths = this.#lengths.get(start) ?? [];
      if (form.length < SHORTEST || lengths.includes(form.length)) continue;
      this.#lengths.set(
        start,
        [...lengths, form.length].sort((a, b) => b - a),
      );
    }
  }

  hideIn(text: string): string {
    let masked = '';
    let copiedTo = 0;
    for (let at = 0; at < text.length; at++) {
      const lengths = this.#lengths.get(text.slice(at, at + SHORTEST));
      const length = lengths?.find((one) => this.all.has(text.slice(at, at + one))) ?? this.#shortAt(text, at);
      if (!length) continue;
      masked += text.slice(copiedTo, at) + SENSITIVE_MARK;
      copiedTo = at + length;
      at = copiedTo - 1;
    }
    return masked + text.slice(copiedTo);
  }

  #shortAt(text: string, at: number): number | undefined {
    if (!this.#hasShort) return undefined;
    const splitsWord = (edge: number): boolean =>
      WORD_CHARACTER.test(text.charAt(edge - 1)) && WORD_CHARACTER.test(text.charAt(edge));
    if (splitsWord(at)) return undefined;
    return [2, 1].find((length) => this.all.has(text.slice(at, at + length)) && !splitsWord(at + length));
  }
}
