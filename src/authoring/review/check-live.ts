import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Path } from '../../base/source-place.ts';
import { workflowsOf } from '../../workflow/definition/load-documents.ts';
import type { ServerDefinition } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';

const LONGEST_MS = 30_000;

/** Connects, and has each step checked by what it would run on. No step runs. */
export async function checkLive({
  file,
  connections,
  tools,
  resources,
  prompts,
}: ServerDefinition): Promise<Problem[]> {
  const problems: Problem[] = [];
  async function passes(path: Path, check: (cancellation: Cancellation) => Promise<unknown>): Promise<boolean> {
    const cancellation = new Cancellation();
    const late = new PatchbayError('timeout', `There was no answer in ${LONGEST_MS / 1000} s. Is the other side busy?`);
    const timer = setTimeout(() => cancellation.cancel(late), LONGEST_MS);
    try {
      await cancellation.race(check(cancellation));
      return true;
    } catch (error) {
      problems.push(file.problemAt('error', path, toPatchbayError(error).message, ''));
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
