import type { Limits } from '../../base/limits.ts';
import { compileDirect } from './direct.ts';
import { SandboxData } from './long-numbers.ts';
import { type ParsedExpression, quote } from './parse.ts';
import { checkReferences, type Reference } from './references.ts';
import { exactProgram } from './sandbox/exact-program.ts';
import { failureError } from './sandbox/job.ts';
import { namedData } from './sandbox/named-data.ts';
import { guardedSource } from './sandbox/program.ts';
import { sandboxFor } from './sandbox/sandboxes.ts';
import { type Evaluate, RUN, type TemplateSite } from './types.ts';

/** With `asCondition`, only the truthiness of the result is meaningful. */
export function compileExpression(parsed: ParsedExpression, site: TemplateSite, asCondition = false): Evaluate {
  const { source, node } = parsed;
  const references = checkReferences(node, site, () => quote(source));
  const direct = compileDirect(parsed, references, site, asCondition);
  if (!direct) site.onSandboxNeeded();
  const evaluate = direct ?? compileSandboxed(source, references, site.limits, asCondition);
  // A path gives a copy of what is there, which is masked like the original.
  const isPath = /^[\w$]+(\??\.[\w$]+|\[[^[\]()]+\](?=\??\.))*$/.test(source.trim());
  return asCondition || isPath ? evaluate : followingSensitive(evaluate, references, source);
}

function followingSensitive(evaluate: Evaluate, references: Reference[], source: string): Evaluate {
  let pick: Evaluate | undefined;
  return (scope) => {
    const value = evaluate(scope);
    const sensitive = scope[RUN]?.sensitive;
    if (sensitive) {
      pick ??= namedData(references).pick;
      sensitive.learnDerived(pick(scope), value, source);
    }
    return value;
  };
}

export function compileSandboxed(
  source: string,
  references: Reference[],
  limits: Limits,
  asCondition = false,
): Evaluate {
  const { names, pick } = namedData(references);
  const program = exactProgram(`(${names}) => ${asCondition ? '!!' : ''}(${guardedSource(source, references, true)})`);
  return (scope) => {
    const data = new SandboxData(pick(scope));
    const job = { program: program(data), data: data.json, timeMs: limits.expression };
    const { json, digits, failure } = sandboxFor(limits.sandboxMemory).run(job);
    if (failure) throw failureError(failure, 'expression', quote(source), limits);
    return json === undefined ? undefined : data.read({ json, digits });
  };
}
