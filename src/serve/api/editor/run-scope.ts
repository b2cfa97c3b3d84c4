// Shared with the browser, so it uses nothing of Node.js.
import { valueAt } from '../../../base/value-paths.ts';
import type { RunRecord } from '../../../store/run-record.ts';

/** The arguments that the tool got. Those of a call through `call_tool` lie one level deeper in the request. */
export function argumentsOf({ request, tool }: Pick<RunRecord, 'request' | 'tool'>): unknown {
  const given = valueAt(request, ['params', 'arguments']);
  const isForwarded =
    !/^call_(read_)?tool$/.test(tool) && /(^|__)call_(read_)?tool$/.test(String(valueAt(request, ['params', 'name'])));
  return (isForwarded ? valueAt(given, ['arguments']) : given) ?? {};
}

/**
 * What expressions saw in a recorded run. Inside `each` that is the first item's view. `variables` gives, for each
 * loop variable, the path of the step that brings it in.
 */
export function runScope(run: RunRecord, variables: Record<string, string>): Record<string, unknown> {
  const { request, caller, steps } = run;
  const firstItems = steps.filter(({ items = [] }) => items.every((index) => index === 0));
  const outputs = firstItems.map(({ id, output, error }) => [id, output ?? (error && { error })]);
  const items = Object.entries(variables).map(([name, path]) => {
    const list = firstItems.find((step) => step.path === path)?.input;
    return [name, Array.isArray(list) ? list[0] : undefined];
  });
  return { ...Object.fromEntries(items), args: argumentsOf(run), steps: Object.fromEntries(outputs), request, caller };
}
