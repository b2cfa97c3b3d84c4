import { Panel, type ReactFlowInstance, useReactFlow } from '@xyflow/react';
import { Minus, Plus, Scan } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Path } from '../../../../src/base/source-place.ts';
import { IconButton } from '../../ui/button.tsx';
import { pathId } from '../draft/outline.ts';
import { useEditorText } from '../messages.ts';
import { type Box, COLUMNS_UNDER_TRIGGER, type Layout } from './layout.ts';

const MARGIN = 40;
/** Leaves room for the buttons that float over the top of the canvas. */
const TOP_MARGIN = 60;
const FIT_PADDING = { top: `${TOP_MARGIN}px`, x: `${MARGIN}px`, bottom: `${MARGIN / 2}px` } as const;
/** Below this, cards cannot be read, and scrolling is better. */
const READABLE_ZOOM = 0.85;
/** The first tools are worth smaller cards, since one that is out of view looks as if it were not there. */
const SMALLEST_OPENING_ZOOM = 0.6;

const HEADS = ['service', 'include', 'flow'];

interface Size {
  width: number;
  height: number;
}

/** Shows all of `boxes` if they stay readable, and otherwise their top left, as far as the tools under the trigger. */
function openingView(boxes: Box[], { width, height }: Size, top: number) {
  const left = Math.min(...boxes.map(({ x }) => x));
  const across = Math.max(...boxes.map((box) => box.x + box.width)) - left;
  const down = Math.max(...boxes.map((box) => box.y + box.height));
  const fitting = Math.min((width - 2 * MARGIN) / across, (height - top - MARGIN / 2) / down);
  const heads = boxes.filter(({ content }) => content.type === 'card' && HEADS.includes(content.card.role));
  const last = heads.slice(0, COLUMNS_UNDER_TRIGGER).at(-1);
  const headsFitting = last ? (width - MARGIN) / (last.x + last.width - left) : 1;
  const smallest = Math.max(SMALLEST_OPENING_ZOOM, Math.min(READABLE_ZOOM, headsFitting));
  const zoom = Math.min(1, Math.max(smallest, fitting));
  return { x: Math.max(MARGIN / 2, (width - across * zoom) / 2) - left * zoom, y: top, zoom };
}

/** The smallest move that brings `box` into view. After a long jump it is in the middle. */
function viewShowing(box: Box, view: { x: number; y: number; zoom: number }, { width, height }: Size) {
  function within(offset: number, start: number, length: number, room: number, margin: number): number {
    const nearest = Math.max(
      margin - start * view.zoom,
      Math.min(offset, room - MARGIN - (start + length) * view.zoom),
    );
    return Math.abs(nearest - offset) < room ? nearest : room / 2 - (start + length / 2) * view.zoom;
  }
  return {
    x: within(view.x, box.x, box.width, width, MARGIN / 2),
    y: within(view.y, box.y, box.height, height, TOP_MARGIN),
    zoom: view.zoom,
  };
}

type Viewer = Pick<ReactFlowInstance, 'getViewport' | 'setViewport'>;

/** Opens on the top of the layout, then follows the selection and the canvas's size. Typing never moves the view. */
export function useView({ boxes }: Layout, selected: Path | undefined, top = TOP_MARGIN) {
  const area = useRef<HTMLElement>(null);
  const [viewer, setViewer] = useState<Viewer>();
  const follow = useEffectEvent((widened: number) => {
    if (!viewer || !area.current) return;
    const view = viewer.getViewport();
    const centred = { ...view, x: view.x + widened / 2 };
    const box = selected && boxes.find(({ id }) => id === pathId(selected));
    void viewer.setViewport(box ? viewShowing(box, centred, area.current.getBoundingClientRect()) : centred);
  });
  useEffect(() => follow(0), [viewer, selected]);
  useEffect(() => {
    const element = area.current;
    if (!element) return;
    let width = element.clientWidth;
    const observer = new ResizeObserver(() => {
      follow(element.clientWidth - width);
      width = element.clientWidth;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  function onInit(instance: Viewer) {
    if (area.current) void instance.setViewport(openingView(boxes, area.current.getBoundingClientRect(), top));
    setViewer(instance);
  }
  return { area, onInit };
}

export function ZoomButtons() {
  const text = useEditorText();
  const flow = useReactFlow();
  return (
    <Panel position="bottom-left" className="m-2! flex flex-col rounded-lg border bg-raised p-0.5 shadow-card">
      <IconButton size="sm" icon={Plus} label={text.zoomIn} onClick={() => flow.zoomIn()} />
      <IconButton size="sm" icon={Minus} label={text.zoomOut} onClick={() => flow.zoomOut()} />
      <IconButton
        size="sm"
        icon={Scan}
        label={text.zoomToFit}
        onClick={() => flow.fitView({ maxZoom: 1, padding: FIT_PADDING })}
      />
    </Panel>
  );
}
