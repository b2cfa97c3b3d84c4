import '@xyflow/react/dist/base.css';
import {
  Background,
  BaseEdge,
  type Edge,
  type EdgeProps,
  getBezierPath,
  getSmoothStepPath,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  type ReactFlowProps,
} from '@xyflow/react';
import { Plus } from 'lucide-react';
import { useContext, useMemo } from 'react';
import { cn } from '../../ui/cn.ts';
import type { Trace } from '../debug/run-trace.ts';
import { pathId } from '../draft/outline.ts';
import { useEditorText } from '../messages.ts';
import { CanvasContext } from './canvas-context.ts';
import { CardNode } from './card-node.tsx';
import type { Box, Content, Layout, Wire } from './layout.ts';

export type BoxNode = Node<{ content: Content }, 'box'>;
type WireEdge = Edge<{ turn: Wire['turn']; lit: boolean; dashed?: boolean }, 'wire'>;

const TURN = 16;

function BoxContent({ id, content }: { id: string; content: Content }) {
  const text = useEditorText();
  const { editing, onSelect } = useContext(CanvasContext);
  switch (content.type) {
    case 'card':
      return <CardNode id={id} card={content.card} />;
    case 'frame':
      return <div className="size-full rounded-2xl border border-line-strong border-dashed bg-hover/40" />;
    case 'label':
      return (
        <button
          type="button"
          tabIndex={-1}
          disabled={!onSelect}
          onClick={() => onSelect?.(content.block)}
          className="mx-auto block h-full max-w-full truncate rounded-full border bg-raised px-2.5 font-mono text-[11px] text-muted"
        >
          {content.text || '…'}
        </button>
      );
    case 'newFlow':
      return (
        <button
          type="button"
          onClick={editing?.onAddTool}
          className="flex size-full items-center justify-center gap-2 rounded-xl border border-accent border-dashed bg-accent-soft font-medium text-accent-ink"
        >
          <Plus />
          {text.addFirstTool}
        </button>
      );
    case 'slot':
      if (!editing) return null;
      return (
        <button
          type="button"
          aria-label={text.addStep}
          title={text.addStep}
          tabIndex={content.alone ? 0 : -1}
          onClick={() => editing.onAddStep(content.position)}
          className={cn(
            'grid size-full place-items-center rounded-full border border-line-strong bg-raised text-muted transition-transform hover:scale-125 hover:border-accent hover:text-accent-ink',
            content.alone && 'scale-125 border-accent text-accent-ink',
            editing.dropTarget === id && 'scale-150 border-accent bg-accent text-white ring-4 ring-accent/25',
          )}
        >
          <Plus className="size-3!" />
        </button>
      );
  }
}

function BoxView({ id, data: { content } }: NodeProps<BoxNode>) {
  // A wire runs to a slot's centre, so that it is unbroken where slots are not shown.
  const hidden = cn(
    'invisible size-0! min-h-0! min-w-0! border-0!',
    content.type === 'slot' && 'top-1/2! bottom-auto!',
  );
  return (
    <>
      <Handle type="target" position={Position.Top} isConnectable={false} className={hidden} />
      <BoxContent id={id} content={content} />
      <Handle type="source" position={Position.Bottom} isConnectable={false} className={hidden} />
    </>
  );
}

function WireView({ sourceX, sourceY, targetX, targetY, data }: EdgeProps<WireEdge>) {
  // A curve of its own, since on the lines that the tools share it could not be told which one it leads to.
  if (data?.dashed) {
    const [path] = getBezierPath({ sourceX, sourceY, targetX, targetY });
    const style = { stroke: 'var(--color-accent)', strokeWidth: 1.25, strokeDasharray: '5 4' };
    return <BaseEdge path={path} interactionWidth={0} style={style} />;
  }
  const centerY = data?.turn === 'late' ? targetY - 2 * TURN - 2 : sourceY + TURN;
  const [curve] = getSmoothStepPath({ sourceX, sourceY, targetX, targetY, centerY, offset: 0, borderRadius: 10 });
  const path = Math.abs(sourceX - targetX) < 1 ? `M${sourceX} ${sourceY}V${targetY}` : curve;
  const stroke = data?.lit ? 'var(--color-ok)' : 'var(--color-line-strong)';
  return <BaseEdge path={path} interactionWidth={0} style={{ stroke, strokeWidth: data?.lit ? 2 : 1.5 }} />;
}

const NODE_TYPES = { box: BoxView };
const EDGE_TYPES = { wire: WireView };

function toNode({ id, x, y, width, height, content }: Box, editable: boolean): BoxNode {
  const draggable = editable && content.type === 'card' && ['step', 'flow'].includes(content.card.role);
  const [top, bottom] = content.type === 'slot' ? [height / 2, height / 2] : [0, height];
  const frame = content.type === 'frame';
  return {
    id,
    type: 'box',
    position: { x, y },
    data: { content },
    width,
    height,
    // With sizes and handles given, a node that is out of view never has to be rendered to be measured.
    measured: { width, height },
    handles: [
      { type: 'target', position: Position.Top, x: width / 2, y: top, width: 0, height: 0 },
      { type: 'source', position: Position.Bottom, x: width / 2, y: bottom, width: 0, height: 0 },
    ],
    draggable,
    zIndex: frame ? -1 : content.type === 'slot' ? 4 : 2,
    style: { pointerEvents: frame ? 'none' : 'all' },
  };
}

function toEdge({ from, to, turn, via, dashed }: Wire, trace: Trace | undefined): WireEdge {
  const status = trace?.get(via.node)?.status;
  const reached = via.past ? status === 'ok' || status === 'skipped' || trace?.has(to) === true : status !== undefined;
  // A tool that another trigger ran was not reached from the MCP Trigger.
  const lit = reached && (from !== pathId([]) || trace?.has(from) === true);
  return {
    id: `${from}>${to}`,
    type: 'wire',
    source: from,
    target: to,
    zIndex: lit ? 1 : 0,
    data: { turn, lit, dashed },
    domAttributes: { 'aria-hidden': true },
  };
}

interface FlowCanvasProps extends ReactFlowProps<BoxNode, WireEdge> {
  layout: Layout;
  /** The node being dragged, and where it is now. */
  lifted?: Pick<BoxNode, 'id' | 'position'>;
}

export function FlowCanvas({ layout, lifted, children, ...props }: FlowCanvasProps) {
  const { trace, editing } = useContext(CanvasContext);
  const editable = editing !== undefined;
  const resting = useMemo(() => layout.boxes.map((box) => toNode(box, editable)), [layout, editable]);
  const edges = useMemo(() => layout.wires.map((wire) => toEdge(wire, trace)), [layout, trace]);
  const nodes = lifted
    ? resting.map((node) =>
        node.id === lifted.id
          ? { ...node, position: lifted.position, zIndex: 3, className: 'opacity-85 drop-shadow-lg' }
          : node,
      )
    : resting;
  return (
    <ReactFlow
      nodes={nodes}
      edges={lifted ? edges.filter(({ source, target }) => source !== lifted.id && target !== lifted.id) : edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onlyRenderVisibleElements
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      elementsSelectable={false}
      disableKeyboardA11y
      deleteKeyCode={null}
      selectionKeyCode={null}
      panActivationKeyCode={null}
      zoomOnDoubleClick={false}
      nodeDragThreshold={4}
      zIndexMode="manual"
      minZoom={0.25}
      maxZoom={1.5}
      proOptions={{ hideAttribution: true }}
      {...props}
    >
      <Background gap={20} size={1.2} color="var(--color-line-strong)" bgColor="var(--color-subtle)" />
      {children}
    </ReactFlow>
  );
}
