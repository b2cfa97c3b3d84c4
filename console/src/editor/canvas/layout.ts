import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { type Branch, type Flow, pathId, resultPath, type StepOutline } from '../draft/outline.ts';
import { type TriggerOutline, triggersIn } from '../triggers/outline.ts';

// Steps nest and never cross, so each tool is a column and each block a row of narrower columns.

export type Card =
  | { role: 'trigger' | 'service' | 'include'; path: Path; data: PlainObject }
  | { role: 'flow' | 'result'; path: Path; flow: Flow }
  | { role: 'otherTrigger'; path: Path; trigger: TriggerOutline }
  | { role: 'step'; path: Path; flow: Flow; step: StepOutline };

export type Content =
  | { type: 'card'; card: Card }
  /** Where a step can be added or dropped. */
  | { type: 'slot'; position: Path; alone: boolean }
  | { type: 'label'; text: string; block: Path }
  | { type: 'frame' }
  | { type: 'newFlow' };

export interface Box {
  id: string;
  x: number;
  y: number;
  width: number;
  height: number;
  content: Content;
}

export interface Wire {
  from: string;
  to: string;
  /** A wire that spreads out turns near its start; one that gathers turns near its end. */
  turn: 'early' | 'late';
  /** The run took this wire if it reached this node or, with `past`, got past it. */
  via: { node: string; past: boolean };
  /** It comes from another trigger than the MCP Trigger. */
  dashed?: boolean;
}

export interface Layout {
  boxes: Box[];
  wires: Wire[];
}

const CARD = { width: 232, height: 56 };
const SLOT = { width: 18, height: 18 };
const LABEL = { width: 200, height: 24 };
const GAP = 9;
const FAN = 32;
const COLUMN_GAP = 28;
const FRAME_PADDING = 12;
/** With many tools the trigger stays above the first few, which are in view when the file opens. */
export const COLUMNS_UNDER_TRIGGER = 3;

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const listWidth = (steps: StepOutline[]): number => Math.max(CARD.width, ...steps.map(stepWidth));

function stepWidth({ branches }: StepOutline): number {
  if (branches.length === 0) return CARD.width;
  return sum(branches.map(({ steps }) => listWidth(steps) + FRAME_PADDING)) + FRAME_PADDING;
}

/** The loose ends above the next box, and the height that they have reached. */
interface Ends {
  ids: { id: string; via?: Wire['via'] }[];
  y: number;
}

class Drawing implements Layout {
  readonly boxes: Box[] = [];
  readonly wires: Wire[] = [];

  /** Puts a box below `ends` and wires them to it. */
  place(ends: Ends, centre: number, id: string, size: typeof CARD, content: Content, via: Wire['via']): Ends {
    this.boxes.push({ id, x: centre - size.width / 2, y: ends.y, ...size, content });
    const turn = ends.ids.length > 1 ? 'late' : 'early';
    for (const end of ends.ids) this.wires.push({ from: end.id, to: id, turn, via: end.via ?? via });
    return { ids: [{ id }], y: ends.y + size.height + GAP };
  }

  card(ends: Ends, centre: number, card: Card): Ends {
    const id = pathId(card.path);
    return this.place(ends, centre, id, CARD, { type: 'card', card }, { node: id, past: false });
  }

  /** `entered` tells whether the run got here, for a list with no step to tell it. */
  list(start: Ends, centre: number, flow: Flow, { path, steps }: Branch, entered: Wire['via']): Ends {
    let ends = start;
    let via = steps[0] ? { node: pathId(steps[0].path), past: false } : entered;
    for (let index = 0; ; index++) {
      const position = [...path, index];
      const slot = { type: 'slot', position, alone: steps.length === 0 } as const;
      ends = this.place(ends, centre, `slot${pathId(position)}`, SLOT, slot, via);
      const step = steps[index];
      if (!step) return { ids: ends.ids.map(({ id }) => ({ id, via })), y: ends.y };
      ends = this.#step(ends, centre, flow, step);
      via = { node: pathId(step.path), past: true };
    }
  }

  #step(above: Ends, centre: number, flow: Flow, step: StepOutline): Ends {
    const head = this.card(above, centre, { role: 'step', path: step.path, flow, step });
    if (step.branches.length === 0) return head;
    const width = stepWidth(step);
    const top = above.y + CARD.height / 2;
    const frame: Box = {
      id: `frame${pathId(step.path)}`,
      x: centre - width / 2,
      y: top,
      width,
      height: 0,
      content: { type: 'frame' },
    };
    this.boxes.push(frame);
    const fan = step.branches.length > 1 ? FAN - GAP : 0;
    let left = frame.x + FRAME_PADDING;
    const tails = step.branches.map((branch) => {
      const middle = left + listWidth(branch.steps) / 2;
      left += listWidth(branch.steps) + FRAME_PADDING;
      const entered = { node: pathId([...branch.path, 0]), past: false };
      let ends = { ...head, y: head.y + fan };
      if (branch.label !== undefined) {
        const label = { type: 'label', text: branch.label, block: step.path } as const;
        ends = this.place(ends, middle, `label${pathId(branch.path)}`, LABEL, label, entered);
      }
      return this.list(ends, middle, flow, branch, entered);
    });
    const bottom = Math.max(...tails.map(({ y }) => y)) + fan;
    frame.height = bottom - top;
    return { ids: tails.flatMap(({ ids }) => ids), y: bottom + GAP };
  }
}

export function layOut(data: PlainObject, flows: Flow[], editable: boolean): Layout {
  const drawing = new Drawing();
  const trigger = pathId([]);
  const others = triggersIn(data);
  const under: Ends = { ids: [{ id: trigger }], y: CARD.height + FAN + 12 + (others.length > 0 ? FAN : 0) };
  const centres: number[] = [];
  let left = 0;
  const nextColumn = (width: number): number => {
    // The first column widens to both sides, so that a lone tool stays where it is.
    if (centres.length === 0) left = -width / 2;
    centres.push(left + width / 2);
    left += width + COLUMN_GAP;
    return left - COLUMN_GAP - width / 2;
  };
  for (const role of ['service', 'include'] as const) {
    if (data[role] !== undefined) drawing.card(under, nextColumn(CARD.width), { role, path: [role], data });
  }
  for (const flow of flows) {
    const centre = nextColumn(listWidth(flow.steps));
    const head = drawing.card(under, centre, { role: 'flow', path: flow.path, flow });
    const body = { path: [...flow.path, 'steps'], label: undefined, steps: flow.steps };
    const tail = drawing.list(head, centre, flow, body, { node: pathId(resultPath(flow)), past: false });
    drawing.card(tail, centre, { role: 'result', path: resultPath(flow), flow });
  }
  if (editable && centres.length === 0) {
    drawing.place(under, nextColumn(CARD.width), 'new', CARD, { type: 'newFlow' }, { node: 'new', past: false });
  }
  const first = centres.slice(0, COLUMNS_UNDER_TRIGGER);
  const centre = others.length > 0 ? (first[0] ?? 0) : ((first[0] ?? 0) + (first.at(-1) ?? 0)) / 2;
  drawing.card({ ids: [], y: 0 }, centre, { role: 'trigger', path: [], data });
  placeTriggers(drawing, others, centre);
  return drawing;
}

/** To the right of the MCP Trigger, in the order of their tools, and each above its own where there is room. */
function placeTriggers(drawing: Drawing, triggers: TriggerOutline[], mcpCentre: number): void {
  const boxAt = (...path: Path) => drawing.boxes.find(({ id }) => id === pathId(path));
  const aimed = triggers.map((trigger) => {
    const target = boxAt('tools', String(trigger.value.tool)) ?? boxAt('service');
    return { trigger, target, above: target ? centreOf(target).x : mcpCentre };
  });
  let centre = mcpCentre;
  for (const { trigger, target, above } of aimed.sort((a, b) => a.above - b.above)) {
    centre = Math.max(above, centre + CARD.width + COLUMN_GAP);
    drawing.card({ ids: [], y: 0 }, centre, { role: 'otherTrigger', path: trigger.path, trigger });
    const from = pathId(trigger.path);
    if (target)
      drawing.wires.push({ from, to: target.id, turn: 'late', dashed: true, via: { node: from, past: false } });
  }
}

export const centreOf = ({ x, y, width, height }: Omit<Box, 'id' | 'content'>) => ({
  x: x + width / 2,
  y: y + height / 2,
});

/** The nearest card in a direction, preferring those straight ahead. */
export function cardToward({ boxes }: Layout, id: string, dx: number, dy: number): Card | undefined {
  const start = boxes.find((box) => box.id === id);
  let best: { card: Card; cost: number } | undefined;
  for (const box of boxes) {
    if (!start || box.content.type !== 'card') continue;
    const [across, down] = [box.x - start.x, box.y - start.y];
    const ahead = across * dx + down * dy;
    const sameFlow = box.content.card.path[1] === (JSON.parse(id) as Path)[1];
    const cost = ahead + 2 * Math.abs(across * dy + down * dx);
    const staysInColumn = dy === 0 || sameFlow || start.y === 0 || box.y === 0;
    const isSideways = dx === 0 || Math.abs(across) >= CARD.width;
    if (ahead > 0 && staysInColumn && isSideways && cost < (best?.cost ?? Infinity))
      best = { card: box.content.card, cost };
  }
  return best?.card;
}
