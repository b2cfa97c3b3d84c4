import { limitsSchema } from '../../src/base/limits.ts';
import { compileValue, loadSandbox } from '../../src/workflow/expression/template.ts';

/** Long enough that a loaded machine does not end a well-behaved expression. */
export const patientLimits = limitsSchema.parse({ expression: '20s' });

/** A place in a file that remembers what it is told. */
export function makeSite({ names = ['args', 'steps', 'request', 'caller'], limits = patientLimits } = {}) {
  const told = { problems: [], references: [], sandbox: false };
  return {
    told,
    path: [],
    names: new Set(names),
    limits,
    report: (path, message, remedy) => told.problems.push({ path, text: `${message} ${remedy}` }),
    onReference: (name, member, _path, optional) => told.references.push(`${name}.${member}${optional ? '?' : ''}`),
    onSandboxNeeded() {
      told.sandbox = true;
    },
  };
}

export async function render(raw, scope = {}, limits = patientLimits) {
  const site = makeSite({ names: Object.keys(scope), limits });
  const evaluate = compileValue(raw, site);
  if (site.told.problems.length > 0) throw new Error(`At load: ${site.told.problems[0].text}`);
  if (site.told.sandbox) await loadSandbox(limits);
  return evaluate(scope);
}

export const evaluate = (source, scope?, limits?) => render(`\${{ ${source} }}`, scope, limits);
