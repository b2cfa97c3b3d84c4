import { attribute, childAt, childrenOf, type Element, valueAt } from './markup.ts';

const LEVELS = 9;
const LONGEST_PATTERN = 100;
/** Past this, letters and Roman numerals grow long, so digits stand in. */
const HIGHEST_SPELLED = 3999;
const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

function roman(count: number): string {
  const [letters, worth] = Object.entries(ROMAN).find(([, value]) => value <= count) ?? [];
  return worth ? letters + roman(count - worth) : '';
}

/** After z come aa and bb. */
const letter = (count: number): string => String.fromCharCode(97 + ((count - 1) % 26)).repeat(Math.ceil(count / 26));

function chinese(count: number): string {
  const digits = [...String(count)].map(Number);
  return digits
    .map((digit, at) =>
      digit ? '一二三四五六七八九'.charAt(digit - 1) + ' 十百千'.charAt(digits.length - at - 1) : '〇',
    )
    .join('')
    .replace(/^一(?=十)|〇+$|〇(?=〇)| /g, '');
}

function spell(count: number, format = ''): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(count).padStart(2, '0');
  if (count < 1 || count > HIGHEST_SPELLED) return String(count);
  if (/^(chinese|japanese|taiwanese)Counting/.test(format)) return chinese(count);
  if (!/(Roman|Letter)$/.test(format)) return String(count);
  const lower = format.endsWith('Roman') ? roman(count) : letter(count);
  return format.startsWith('upper') ? lower.toUpperCase() : lower;
}

const byAttribute = (parent: Element | undefined, name: string, key: string): Map<string | undefined, Element> =>
  new Map(childrenOf(parent, name).map((child) => [attribute(child, key), child]));

interface List {
  levels: (Element | undefined)[];
  /** Lists of one definition count on from each other. */
  counts: number[];
  /** By level, where this list starts again at its first item. */
  restarts: Map<number, number>;
}

/** Word stores no list's numbers, so they are counted as it counts them. Ask for each paragraph once, in order. */
export class WordLists {
  readonly #lists = new Map<string | undefined, List>();

  constructor(numbering: Element | undefined) {
    const definitions = byAttribute(numbering, 'abstractNum', 'abstractNumId');
    const ofStyles = new Map([...definitions.values()].map((one) => [valueAt(one, 'styleLink') ?? '', one]));
    const counts = new Map([...definitions.values()].map((one): [Element, number[]] => [one, []]));
    for (const [id, list] of byAttribute(numbering, 'num', 'numId')) {
      const named = definitions.get(valueAt(list, 'abstractNumId'));
      const style = valueAt(named, 'numStyleLink');
      const definition = style ? ofStyles.get(style) : named;
      if (!definition) continue;
      const [own, overrides] = [byAttribute(definition, 'lvl', 'ilvl'), byAttribute(list, 'lvlOverride', 'ilvl')];
      const restarts = new Map<number, number>();
      const levels = Array.from({ length: LEVELS }, (_, depth) => {
        const override = overrides.get(String(depth));
        const start = valueAt(override, 'startOverride');
        if (start) restarts.set(depth, Number(start) || 0);
        return childAt(override, 'lvl') ?? own.get(String(depth));
      });
      this.#lists.set(id, { levels, restarts, counts: counts.get(definition) ?? [] });
    }
  }

  /** Such as `2.1`, `(a)` or `-`; empty outside a list. `lineage` is a paragraph and then the styles that it inherits. */
  next(lineage: Element[]): string {
    const setting = (name: string): string | undefined =>
      lineage.map((one) => valueAt(one, 'pPr', 'numPr', name)).find(Boolean);
    const list = this.#lists.get(setting('numId'));
    const mark = childAt(lineage[0], 'pPr', 'rPr');
    if (!list || childAt(mark, 'del') || childAt(mark, 'moveFrom')) return '';
    const { levels, counts, restarts } = list;
    const depth = Number(setting('ilvl') ?? 0);
    const level = levels[depth];
    if (!level) return '';

    const startOf = (at: number): number => Number(valueAt(levels[at], 'start')) || 0;
    for (let above = 0; above < depth; above++) counts[above] ??= startOf(above);
    counts[depth] = restarts.get(depth) ?? (counts[depth] ?? startOf(depth) - 1) + 1;
    restarts.delete(depth);
    for (let below = depth + 1; below < LEVELS; below++)
      if (depth < Number(valueAt(levels[below], 'lvlRestart') ?? below)) delete counts[below];

    const pattern = (valueAt(level, 'lvlText') ?? '').slice(0, LONGEST_PATTERN).trim();
    if (valueAt(level, 'numFmt') === 'bullet') return pattern && '-';
    return pattern.replace(/%([1-9])/g, (_, place) => {
      const format = childAt(level, 'isLgl') ? 'decimal' : valueAt(levels[place - 1], 'numFmt');
      return spell(counts[place - 1] ?? startOf(place - 1), format);
    });
  }
}
