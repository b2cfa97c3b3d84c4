import type { Path } from '../../../../src/base/source-place.ts';
import { parentOf, startsWith } from '../../../../src/base/value-paths.ts';
import { type Box, centreOf, type Layout } from './layout.ts';

/** A step let go further than this from any slot goes back to its place. */
const REACH = 150;

/** Where a dragged card would land if let go with its corner at `corner`. */
export function dropTarget(
  { boxes }: Layout,
  id: string,
  corner: { x: number; y: number },
): { from: Path; to: Path; slot?: string } | undefined {
  const dragged = boxes.find((box) => box.id === id);
  if (dragged?.content.type !== 'card') return undefined;
  const { path: from, role } = dragged.content.card;
  const point = centreOf({ ...dragged, ...corner });
  if (role === 'flow') {
    const isPeer = ({ content }: Box) =>
      content.type === 'card' && content.card.role === 'flow' && content.card.path[0] === from[0];
    const before = boxes.filter((box) => isPeer(box) && centreOf(box).x < point.x);
    return { from, to: from.with(-1, before.length) };
  }
  let nearest: { distance: number; to: Path; slot: string } | undefined;
  for (const box of boxes) {
    if (box.content.type !== 'slot' || startsWith(parentOf(box.content.position), from)) continue;
    const distance = Math.hypot(centreOf(box).x - point.x, centreOf(box).y - point.y);
    if (distance < (nearest?.distance ?? REACH)) nearest = { distance, to: box.content.position, slot: box.id };
  }
  return nearest && { from, to: nearest.to, slot: nearest.slot };
}
