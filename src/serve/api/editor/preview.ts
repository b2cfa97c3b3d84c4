import { messageOf } from '../../../base/errors.ts';
import { writeJson } from '../../../base/exact-json.ts';
import type { Limits } from '../../../base/limits.ts';
import { compileValue, loadSandbox } from '../../../workflow/expression/template.ts';
import type { Scope } from '../../../workflow/expression/types.ts';

const SHOWN = 300;

/** The start of a template's value, as JSON. It is evaluated just as in a step, under the same limits. */
export async function previewTemplate(
  template: string,
  scope: Scope,
  limits: Limits,
): Promise<{ json?: string; error?: string }> {
  const faults: string[] = [];
  let needsSandbox = false;
  const evaluate = compileValue(template, {
    path: [],
    names: new Set(Object.keys(scope)),
    limits,
    report: (_path, message) => faults.push(message),
    onReference: () => {},
    onSandboxNeeded: () => {
      needsSandbox = true;
    },
  });
  if (faults[0]) return { error: faults[0] };
  if (needsSandbox) await loadSandbox(limits);
  try {
    const value = evaluate(scope);
    const json = value === undefined ? undefined : writeJson(value);
    return { json: json && json.length > SHOWN ? `${json.slice(0, SHOWN)}…` : json };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
