import { messageOf } from '../../base/errors.ts';
import { Composition } from '../../catalog/composition.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import { Publisher } from '../publish/publisher.ts';
import { breakingChanges } from './breaking-changes.ts';
import { asChanges, type Finding, type ServerInPlace, warningIn } from './finding.ts';
import { importedApiFaults } from './imported-api-tools.ts';
import { importedDatabaseFaults } from './imported-database-tools.ts';
import { modelTraps } from './model-traps.ts';
import { stepWarnings } from './step-warnings.ts';
import { type Cost, costOf } from './token-cost.ts';
import { undeclaredArguments } from './undeclared-arguments.ts';
import { widenedAccess } from './widened-access.ts';

export interface Review {
  problems: Problem[];
  /** `undefined` when the file does not load. */
  cost: Cost | undefined;
}

function findingsOf(next: ServerInPlace, live: ServerInPlace | undefined): Finding[] {
  try {
    return [
      ...modelTraps(next),
      ...stepWarnings(next),
      ...undeclaredArguments(next),
      ...importedApiFaults(next),
      ...importedDatabaseFaults(next),
      ...(live ? asChanges([...breakingChanges(live, next), ...widenedAccess(live, next)]) : []),
    ];
  } catch (error) {
    return [{ path: [], message: `The file could not be reviewed: ${messageOf(error)}.`, remedy: 'Check it by eye.' }];
  }
}

/** Adds the warnings about a server that loads to the problems that it has already, in the file's order. */
export function reviewServer(next: ServerInPlace, live: ServerInPlace | undefined, known: Problem[]): Review {
  const findings = findingsOf(next, live);
  const file = next.server.definition?.file;
  const warnings = file ? findings.map((finding) => warningIn(file, finding)) : [];
  return { problems: [...known, ...warnings].sort((a, b) => a.line - b.line), cost: costOf(next) };
}

/** What `check` would say of a text if it were saved now. Nothing is stored or started. */
export async function reviewDraft(runtime: Runtime, id: string, source: string): Promise<Review> {
  const { servers, composition } = runtime.catalog;
  const { server, problems } = await new Publisher(runtime).check(id, source);
  if (!server) return { problems, cost: undefined };
  const live = servers.get(id);
  const next = { server, composition: new Composition(new Map([...servers, [id, server]])) };
  return reviewServer(next, live?.definition && { server: live, composition }, problems);
}
