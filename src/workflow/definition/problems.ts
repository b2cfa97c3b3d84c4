import { PatchbayError } from '../../base/errors.ts';
import type { Path } from '../../base/source-place.ts';

/** Something wrong in a file. An `error` stops the file from going live; a `warning` does not. */
export interface Problem {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  column: number;
  path: Path;
  message: string;
  remedy: string;
  /** Set when all that is wrong is that this variable has no value. */
  unsetVariable?: string;
  /** Set when it is about what changed since the earlier version, which its author may mean. */
  isChange?: true;
}

export const isError = (problem: Problem): boolean => problem.severity === 'error';

export function formatProblem({ file, line, column, severity, message, remedy }: Problem): string {
  return `${file}:${line}:${column}: ${severity}: ${message} ${remedy}`.trimEnd();
}

export function invalidDefinition(problems: Problem[]): PatchbayError {
  const message = problems.filter(isError).map(formatProblem).join('\n');
  return new PatchbayError('invalid_definition', message, { details: { problems } });
}
