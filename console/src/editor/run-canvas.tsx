import { useMemo } from 'react';
import type { Path } from '../../../src/base/source-place.ts';
import { valueAt } from '../../../src/base/value-paths.ts';
import type { Forms } from '../../../src/serve/api/editor/form-schema.ts';
import { useApi } from '../api/hooks.ts';
import { Loaded } from '../ui/states.tsx';
import { CanvasContext } from './canvas/canvas-context.ts';
import { FlowCanvas } from './canvas/flow-canvas.tsx';
import { type Layout, layOut } from './canvas/layout.ts';
import { useView, ZoomButtons } from './canvas/viewport.tsx';
import { type TracedStep, traceRun } from './debug/run-trace.ts';
import { readData } from './draft/draft.ts';
import { allSteps, outlineOf, pathId } from './draft/outline.ts';
import { useEditorText } from './messages.ts';

interface RunCanvasProps {
  /** The text of the version that ran. */
  source: string;
  /** The tool's published name. */
  tool: string;
  steps: readonly TracedStep[];
  /** The run's status. */
  status?: string;
  /** The name of the trigger that started it, if one did. */
  trigger?: string;
  /** The id of the step to mark. */
  selected?: string;
  onSelect?(stepId: string): void;
}

/** A record's canvas is one column wide, so the trigger that ran takes the MCP Trigger's place. */
function inPlaceOfMcp({ boxes, wires }: Layout, trigger: string): Layout {
  const mcp = pathId([]);
  const x = boxes.find(({ id }) => id === mcp)?.x ?? 0;
  return {
    boxes: boxes.filter(({ id }) => id !== mcp).map((box) => (box.id === trigger ? { ...box, x } : box)),
    wires: wires.filter(({ from }) => from !== mcp),
  };
}

function Drawn({
  source,
  steps,
  status,
  trigger,
  selected,
  onSelect,
  forms,
  toolKey,
}: RunCanvasProps & { forms: Forms; toolKey: string }) {
  const text = useEditorText();

  const { flow, layout } = useMemo(() => {
    const data = readData(source) ?? {};
    const ran = outlineOf(data, forms).find(({ key }) => key === toolKey);
    const hosted = { path: ['service'], steps: [] };
    const triggers = trigger && { [trigger]: valueAt(data, ['triggers', trigger]) };
    const drawn = layOut(
      { name: data.name, triggers, service: ran ? undefined : data.service },
      ran ? [ran] : [],
      false,
    );
    return { flow: ran ?? hosted, layout: trigger ? inPlaceOfMcp(drawn, pathId(['triggers', trigger])) : drawn };
  }, [source, toolKey, forms, trigger]);
  const trace = useMemo(() => traceRun(flow, steps, status ?? 'ok', trigger), [flow, steps, status, trigger]);
  const marked = allSteps(flow.steps).find(
    ({ path }) => selected && trace.get(pathId(path))?.passes[0]?.id === selected,
  )?.path;
  const { area, onInit } = useView(layout, marked, 20);
  const canvas = {
    serverId: '',
    trace,
    selected: marked && pathId(marked),
    onSelect:
      onSelect &&
      ((path: Path) => {
        const [pass] = trace.get(pathId(path))?.passes ?? [];
        if (pass) onSelect(pass.id);
      }),
  };
  return (
    <section ref={area} aria-label={text.canvas} className="size-full">
      <CanvasContext value={canvas}>
        <FlowCanvas layout={layout} zoomOnScroll={false} preventScrolling={false} onInit={onInit}>
          <ZoomButtons />
        </FlowCanvas>
      </CanvasContext>
    </section>
  );
}

/** The path that a recorded run took, on the canvas of the version that ran. */
export function RunCanvas(props: RunCanvasProps) {
  const forms = useApi('GET /api/editor/forms', {}, { staleTime: Infinity });
  const names = useApi('POST /api/editor/names', { body: { source: props.source } }, { staleTime: Infinity });
  const keyIn = (byKey: Record<string, string>) => Object.keys(byKey).find((key) => byKey[key] === props.tool);
  return (
    <Loaded query={forms}>
      {(loaded) => (
        <Loaded query={names}>
          {(byKey) => <Drawn {...props} forms={loaded} toolKey={keyIn(byKey) ?? props.tool} />}
        </Loaded>
      )}
    </Loaded>
  );
}
