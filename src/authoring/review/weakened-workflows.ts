import { isDeepStrictEqual } from 'node:util';
import type { Path } from '../../base/source-place.ts';
import { valueAt } from '../../base/value-paths.ts';
import type { Entry } from '../../workflow/definition/load-server.ts';
import type { Workflow } from '../../workflow/definition/workflow.ts';
import type { Step } from '../../workflow/engine/step-kind.ts';
import type { ServerInPlace } from './finding.ts';
import { admitsAllOf, rulesOn, toolItem } from './placed-rules.ts';

/** A place, and what is newly possible there. */
export type Widening = [path: Path, what: string];

type Written = Entry<object> & { workflow: Workflow };

/** The guards that a workflow itself had and has lost, and what it can newly reach. */
export function* weakenedWorkflows(live: ServerInPlace, next: ServerInPlace): Generator<Widening> {
  for (const section of ['tools', 'resources', 'prompts'] as const) {
    const earlier = new Map<string, Written>(live.server.definition?.[section].map((item) => [item.name, item]));
    for (const after of next.server.definition?.[section] ?? []) {
      const before = earlier.get(after.name);
      if (before) yield* lostGuards(before, after);
      for (const { reference, path } of after.workflow.calls) {
        // Either the call is new, or its target has been restricted since.
        const did =
          before?.workflow.calls.some((call) => call.reference === reference) && passesRules(live, before, reference);
        if (!did && passesRules(next, after, reference))
          yield [path, `"${after.name}" calls ${reference} for callers who may not use it`];
      }
    }
  }
}

const pathOf = (step: Step): Path => step.path.split('.').map((part) => (/^\d+$/.test(part) ? Number(part) : part));
const settingOf = ({ settings }: Written, step: Step, ...path: Path): unknown =>
  valueAt(settings, [...pathOf(step), ...path]);
const isWrite = ({ action }: Step): boolean => action.effect === 'write' || action.effect === 'idempotent';

/** Whose yes counts: anyone's, or only an approver's. */
interface Yes {
  isConfirm(item: Written): boolean;
  isStep(step: Step): boolean;
}
const ANY_YES: Yes = {
  isConfirm: ({ settings }) => !!valueAt(settings, ['confirm']),
  isStep: ({ action }) => !!action.gate,
};
const APPROVAL: Yes = {
  isConfirm: ({ settings }) => !!valueAt(settings, ['confirm', 'approvers']),
  isStep: ({ action }) => !!action.approvers,
};

/** How many writes and calls can happen before anyone has said yes. */
function unguardedSteps(item: Written, yes: Yes): number {
  if (yes.isConfirm(item)) return 0;
  const { steps } = item.workflow;
  const gate = steps.findIndex(yes.isStep);
  return steps.slice(0, gate < 0 ? undefined : gate).filter((step) => isWrite(step) || step.action.delegates).length;
}

/** When each question is asked, and what a no does. A `confirm` is always asked, and a no ends the run. */
function questionsOf(item: Written, yes: Yes): unknown[] {
  const asks = item.workflow.steps.filter(yes.isStep);
  const conditionsOf = (step: Step): unknown[] =>
    pathOf(step).flatMap((_part, depth, path) =>
      ['if', 'when'].flatMap((key) => valueAt(item.settings, [...path.slice(0, depth + 1), key]) ?? []),
    );
  const goesOn = (step: Step) => (settingOf(item, step, step.kind, 'onDecline') === 'continue' ? ['continue'] : []);
  const questions = asks.map((step) => [...conditionsOf(step), ...goesOn(step)]);
  return yes.isConfirm(item) ? [[], ...questions] : questions;
}

function weakenedQuestions(before: Written, after: Written, yes: Yes): string | undefined {
  const [asked, asks] = [questionsOf(before, yes), questionsOf(after, yes)];
  const stillAsked = (question: unknown): boolean =>
    asks.some((other) => isDeepStrictEqual(other, []) || isDeepStrictEqual(other, question));
  if (asks.length < asked.length) {
    // `widenedApprovers` reports lost approvers, wherever they were written.
    if (yes === APPROVAL) return undefined;
    const lost = yes.isConfirm(before) && !yes.isConfirm(after) ? 'confirm' : 'ask';
    return `has lost its "${lost}", so it goes on without that yes`;
  }
  const whom = yes === APPROVAL ? ' its approvers' : '';
  if (!asked.every(stillAsked)) return `may now go on without a yes${whom && ` from${whom}`} where it could not`;
  const actsSooner = asked.length > 0 && unguardedSteps(after, yes) > unguardedSteps(before, yes);
  return actsSooner ? `now acts before it asks${whom}` : undefined;
}

function* lostGuards(before: Written, after: Written): Generator<Widening> {
  const name = `"${after.name}"`;
  const weakened = weakenedQuestions(before, after, ANY_YES) ?? weakenedQuestions(before, after, APPROVAL);
  if (weakened) yield [after.path, `${name} ${weakened}`];

  const readsOfCaller = ({ workflow }: Written): number =>
    workflow.reads.filter((read) => read.name === 'caller').length;
  if (readsOfCaller(after) < readsOfCaller(before))
    yield [after.path, `${name} reads "caller" in fewer places, so a filter by caller may be gone`];

  const traits: [has: (item: Written, step: Step) => unknown, what: string][] = [
    [(_item, step) => isWrite(step), 'only read, and now writes'],
    [(_item, step) => step.cache?.shared, 'now shares a cache between callers'],
    [(item, step) => settingOf(item, step, step.kind, 'allowPrivate'), 'may now reach private addresses'],
  ];
  for (const [has, what] of traits) {
    const step = after.workflow.steps.find((one) => has(after, one));
    if (step && !before.workflow.steps.some((one) => has(before, one)))
      yield [[...after.path, ...pathOf(step)], `${name} ${what}`];
  }
}

/** A `call` runs on its author's authority, so it hands its target to whoever may use the workflow. */
function passesRules({ server, composition }: ServerInPlace, item: Written, reference: string): boolean {
  const target = composition.find(reference);
  if (!target) return false;
  const own = rulesOn(server, item).flatMap(({ allow }) => allow ?? []);
  const rules = rulesOn(target.server, toolItem(target.server, target)).flatMap(({ allow }) => allow ?? []);
  const opensToStrangers = server.access === 'public' && own.length === 0 && target.server.access !== 'public';
  return opensToStrangers || rules.some((rule) => !own.some((mine) => admitsAllOf(rule, mine)));
}
