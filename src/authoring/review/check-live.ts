import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Path } from '../../base/source-place.ts';
import { workflowsOf } from '../../workflow/definition/load-documents.ts';
import type { ServerDefinition } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';

const LONGEST_MS = 30_000;

/** Adds to a file's `known` problems what connecting finds, and what its steps' databases say of them. No step runs. */
export async function withLiveProblems(
  { file, connections, tools, resources, prompts }: ServerDefinition,
  known: Problem[],
): Promise<Problem[]> {
  const problems = [...known];
  async function passes(path: Path, check: (cancellation: Cancellation) => Promise<unknown>): Promise<boolean> {
    const cancellation = new Cancellation();
    const late = new PatchbayError('timeout', `There was no answer in ${LONGEST_MS / 1000} s. Is the other side busy?`);
    const timer = setTimeout(() => cancellation.cancel(late), LONGEST_MS);
    try {
      await cancellation.race(check(cancellation));
      return true;
    } catch (error) {
      const { code, message } = toPatchbayError(error);
      if (code !== 'missing_env' || !raiseUnset(problems, path))
        problems.push(file.problemAt('error', path, message, ''));
      return false;
    } finally {
      clearTimeout(timer);
    }
  }

  const unreachable = new Set<string>();
  for (const connection of connections.filter(({ kind }) => kind.freeToTest)) {
    const { name } = connection;
    if (!(await passes(['connections', name], async () => connection.get().test()))) unreachable.add(name);
  }
  const steps = [...tools, ...resources, ...prompts].flatMap(workflowsOf).flatMap((workflow) => workflow.steps);
  for (const { action, source } of steps) {
    if (action.checkLive && source && !source.connections.some(({ name }) => unreachable.has(name)))
      await passes(source.path, action.checkLive);
  }
  return problems;
}

/** A connection's unset variables are warned of already. They become errors, since it could not be checked. */
function raiseUnset(problems: Problem[], connection: Path): boolean {
  let found = false;
  for (const [index, problem] of problems.entries()) {
    if (!problem.unsetVariable || !connection.every((part, at) => problem.path[at] === part)) continue;
    problems[index] = { ...problem, severity: 'error' };
    found = true;
  }
  return found;
}
