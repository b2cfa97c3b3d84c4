import type { Path } from '../../../../src/base/source-place.ts';
import { allSteps, type Flow, pathId, resultPath, type StepOutline } from '../draft/outline.ts';

/** The part of a recorded step that places it on the canvas. */
export interface TracedStep {
  id: string;
  kind: string;
  status: string;
  path: string;
  durationMs?: number | null;
}

/** What happened at one node. A step inside `each` has one pass for every item. */
export interface Visit<Step extends TracedStep = TracedStep> {
  status: string;
  passes: Step[];
}

/** Visits by node. */
export type Trace<Step extends TracedStep = TracedStep> = ReadonlyMap<string, Visit<Step>>;

const WORST_FIRST = ['running', 'waiting', 'error', 'interrupted', 'cancelled', 'ok', 'skipped'];

/** The text may have been edited since the run, so a step is known by its id before its place. */
function nodeOf(recorded: TracedStep, steps: StepOutline[]): StepOutline | undefined {
  const id = recorded.id.includes('#') ? undefined : recorded.id;
  const alike = steps.filter(({ form, value }) => form?.name === recorded.kind && value.id === id);
  return alike.find(({ path }) => path.slice(2).join('.') === recorded.path) ?? (id ? alike[0] : undefined);
}

/** The node that a call was routed to: a tool with its steps, or the `service` or `include` that brings the tool. */
export type Origin = Pick<Flow, 'path' | 'steps'>;

/** Without the name of a `trigger`, the run came through the MCP Trigger. */
export function traceRun<Step extends TracedStep>(
  flow: Origin | undefined,
  recorded: readonly Step[],
  status: string,
  trigger?: string,
): Trace<Step> {
  const start = trigger === undefined ? [] : ['triggers', trigger];
  const trace = new Map<string, Visit<Step>>([[pathId(start), { status: 'ok', passes: [] }]]);
  if (!flow) return trace;
  trace.set(pathId(flow.path), { status, passes: [] });
  const steps = allSteps(flow.steps);
  for (const passes of groupByPath(recorded)) {
    const node = passes[0] && nodeOf(passes[0], steps);
    const worst = WORST_FIRST.find((each) => passes.some((pass) => pass.status === each)) ?? 'ok';
    if (node) trace.set(pathId(node.path), { status: worst, passes });
  }
  if (status === 'ok') trace.set(pathId(resultPath(flow)), { status, passes: [] });
  return trace;
}

function groupByPath<Step extends TracedStep>(recorded: readonly Step[]): Iterable<Step[]> {
  const groups = new Map<string, Step[]>();
  for (const step of recorded) {
    if (!groups.has(step.path)) groups.set(step.path, []);
    groups.get(step.path)?.push(step);
  }
  return groups.values();
}

/** Where to look after a run: the innermost step that failed, else the step being worked on, else the result. */
export function nodeToInspect(flow: Origin, trace: Trace, selected: Path): Path {
  if (flow.path.length === 1) return flow.path;
  const succeeded = trace.has(pathId(resultPath(flow)));
  if (succeeded) return trace.get(pathId(selected))?.passes.length ? selected : resultPath(flow);
  const failed = allSteps(flow.steps).findLast(({ path }) => trace.get(pathId(path))?.status === 'error');
  return failed?.path ?? resultPath(flow);
}
