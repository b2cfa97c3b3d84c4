import type { Composition } from '../../catalog/composition.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { approversReached } from '../../catalog/tool-approvers.ts';

/** The keys of a server's tools that wait for approvers, by its own file or by the rules of one that includes them. */
export function toolsWithApprovers(
  server: LiveServer,
  { servers, composition }: { servers: ReadonlyMap<string, LiveServer>; composition: Composition },
): Set<string> {
  const entries = [...servers.values()].flatMap((any) => composition.of(any).index.all);
  const guarded = entries.filter((entry) => entry.server === server && approversReached(entry, composition).length > 0);
  return new Set(guarded.map(({ tool }) => tool.key));
}
