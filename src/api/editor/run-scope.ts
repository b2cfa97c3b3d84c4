// Shared with the browser, so it imports only types.
import type { RunRecord } from '../../store/run-record.ts';

/**
 * What expressions saw in a recorded run. Inside `each` that is the first item's view. `variables` gives, for each
 * loop variable, the path of the step that brings it in.
 */
export function runScope(
  { request, caller, steps }: RunRecord,
  variables: Record<string, string>,
): Record<string, unknown> {
  const firstItems = steps.filter(({ items = [] }) => items.every((index) => index === 0));
  const outputs = firstItems.map(({ id, output, error }) => [id, output ?? (error && { error })]);
  const items = Object.entries(variables).map(([name, path]) => {
    const list = firstItems.find((step) => step.path === path)?.input;
    return [name, Array.isArray(list) ? list[0] : undefined];
  });
  const args = (request as { params?: { arguments?: unknown } } | null)?.params?.arguments ?? {};
  return { ...Object.fromEntries(items), args, steps: Object.fromEntries(outputs), request, caller };
}
