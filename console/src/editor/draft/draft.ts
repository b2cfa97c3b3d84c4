import { applyEdits, faultIn } from '../../../../src/authoring/edit/apply-edits.ts';
import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { renamedTools } from '../../../../src/authoring/edit/renamed-tools.ts';
import { YamlText } from '../../../../src/authoring/edit/yaml-text.ts';
import { messageOf } from '../../../../src/base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { type FieldPlace, followEdits, type HeldEntry, isSameField } from './unfinished.ts';

export interface DraftState {
  source: string;
  /** The saved text that `source` was made from. A save goes through only while the file still has it. */
  base: string;
  unfinished: readonly HeldEntry[];
  /** What the text says, or said when it was last readable. */
  data: PlainObject;
  /** The text is not a YAML map, so only the YAML view can change it. */
  unreadable: boolean;
  selected: Path;
  canUndo: boolean;
  canRedo: boolean;
}

/** Edits or a whole new text, and what to select afterwards. */
export type Change = ({ edits: Edit[] } | { source: string; base?: string }) & { select?: Path };

type MakeChange = (state: DraftState) => Change | undefined;

/** Undo brings back the base with the text: an older text on a newer base would erase what was saved in between. */
type Moment = Pick<DraftState, 'source' | 'base' | 'selected'>;

const TYPING_PAUSE_MS = 150;
/** Typing in one field is one step of undo, until it rests for this long. */
const UNDO_PAUSE_MS = 1500;
const UNDO_STEPS = 200;

export const hasUnsavedWork = ({ source, base, unfinished }: DraftState): boolean =>
  source !== base || unfinished.length > 0;

export function readData(source: string): PlainObject | undefined {
  const text = YamlText.of(source.replace(/^\uFEFF/, ''));
  const data = faultIn(text) ? undefined : (text.value ?? {});
  return isPlainObject(data) ? data : undefined;
}

/** The file being edited. Its text is the only state: the canvas, the forms, undo and redo all derive from it. */
export class Draft {
  #state: DraftState;
  readonly #listeners = new Set<() => void>();
  readonly #onRefused: (message: string) => void;
  #expected: Promise<unknown> | undefined;
  /** The keys that each tool has had. */
  readonly #formerKeys = new Map<string, string[]>();
  #past: Moment[] = [];
  #future: Moment[] = [];
  #waiting: { field: string; make: MakeChange; timer: ReturnType<typeof setTimeout> } | undefined;
  #lastTyped: { field: string; at: number } | undefined;

  constructor(source: string, selected: Path, onRefused: (message: string) => void) {
    const data = readData(source);
    this.#state = {
      source,
      base: source,
      unfinished: [],
      data: data ?? {},
      unreadable: !data,
      selected,
      canUndo: false,
      canRedo: false,
    };
    this.#onRefused = onRefused;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  readonly snapshot = (): DraftState => this.#state;

  /** The state with every keystroke in it. */
  settled(): DraftState {
    const waiting = this.#waiting;
    if (!waiting) return this.#state;
    this.#waiting = undefined;
    clearTimeout(waiting.timer);
    const continues = this.#lastTyped?.field === waiting.field && Date.now() - this.#lastTyped.at < UNDO_PAUSE_MS;
    if (this.#commit(waiting.make, continues)) {
      this.#lastTyped = { field: waiting.field, at: Date.now() };
    }
    return this.#state;
  }

  /** Notes a change that is on its way, such as a secret that is being stored. */
  expect(change: Promise<unknown>): void {
    this.#expected = Promise.allSettled([this.#expected, change]);
  }

  /** The state to save, test or run: with every keystroke and expected change in it. */
  async final(): Promise<DraftState> {
    await this.#expected;
    return this.settled();
  }

  select(selected: Path): void {
    this.#publish({ ...this.settled(), selected });
  }

  change(make: MakeChange): void {
    this.settled();
    this.#commit(make, false);
  }

  /** Waits for a pause in the typing, since each change parses the whole file. */
  type(field: string, make: MakeChange): void {
    if (this.#waiting?.field === field) clearTimeout(this.#waiting.timer);
    else this.settled();
    this.#waiting = { field, make, timer: setTimeout(() => this.settled(), TYPING_PAUSE_MS) };
  }

  /** Replaces the text with one that was made from the saved text `base`. */
  load(source: string, base = source): void {
    this.change(() => ({ source, base }));
    if (this.#state.base !== base) this.#publish({ ...this.#state, base });
  }

  /** Takes what the file holds now, unless that would replace work. */
  follow(saved: string): void {
    const { source, base } = this.settled();
    if (source === base || source === saved) this.load(saved);
  }

  /** Notes that this editor has saved `source` over `base`. Undoing that is then a change like any other. */
  published(source: string, base: string): void {
    const rebased = <Held extends Moment>(moment: Held): Held =>
      moment.base === base ? { ...moment, base: source } : moment;
    const state = this.settled();
    this.#past = this.#past.map(rebased);
    this.#future = this.#future.map(rebased);
    this.#publish(rebased(state));
  }

  setUnfinished(place: FieldPlace, entry: Omit<HeldEntry, keyof FieldPlace> | undefined): void {
    if (!entry && !this.#state.unfinished.some((held) => isSameField(held, place))) return;
    const others = this.settled().unfinished.filter((held) => !isSameField(held, place));
    this.#publish({
      ...this.#state,
      unfinished: entry ? [...others, { ...entry, node: place.node, field: place.field }] : others,
    });
  }

  /** The present key of each tool that has been renamed here, by its earlier keys. The texts alone may not show that. */
  renamedTools(): Record<string, string> {
    const { tools } = this.#state.data;
    const keys = isPlainObject(tools) ? Object.keys(tools) : [];
    return Object.fromEntries(
      keys.flatMap((key) =>
        (this.#formerKeys.get(key) ?? []).filter((old) => !keys.includes(old)).map((old) => [old, key]),
      ),
    );
  }

  undo(): void {
    this.#travel('undo');
  }

  redo(): void {
    this.#travel('redo');
  }

  #travel(direction: 'undo' | 'redo'): void {
    const { source, base, selected } = this.settled();
    const [from, to] = direction === 'undo' ? [this.#past, this.#future] : [this.#future, this.#past];
    const moment = from.pop();
    if (!moment) return;
    to.push({ source, base, selected });
    this.#show(moment);
  }

  #commit(make: MakeChange, continues: boolean): boolean {
    const { source, base, selected } = this.#state;
    const change = make(this.#state);
    if (!change) return false;
    let next: string;
    try {
      next = 'source' in change ? change.source : applyEdits(source, change.edits);
    } catch (error) {
      this.#onRefused(messageOf(error));
      // Fields that show the refused value go back to what the text says.
      this.#publish({ ...this.#state });
      return false;
    }
    if (next === source) return false;
    if (!continues) this.#past = [...this.#past.slice(1 - UNDO_STEPS), { source, base, selected }];
    this.#future = [];
    if ('edits' in change)
      this.#state = { ...this.#state, unfinished: followEdits(this.#state.unfinished, change.edits) };
    this.#show({
      source: next,
      base: ('base' in change ? change.base : undefined) ?? base,
      selected: change.select ?? selected,
    });
    return true;
  }

  #show(moment: Moment): void {
    const data = readData(moment.source);
    this.#lastTyped = undefined;
    for (const [old, key] of renamedTools(this.#state.data, data))
      this.#formerKeys.set(key, [...(this.#formerKeys.get(old) ?? []), old]);
    this.#publish({
      ...moment,
      unfinished: this.#state.unfinished,
      data: data ?? this.#state.data,
      unreadable: !data,
      canUndo: this.#past.length > 0,
      canRedo: this.#future.length > 0,
    });
  }

  #publish(state: DraftState): void {
    this.#state = state;
    for (const listener of this.#listeners) listener();
  }
}
