import type { ConnectionKind } from '../connections/connection.ts';
import { connectionKinds } from '../connections/kinds.ts';
import type { StepKind } from '../engine/step-kind.ts';
import { stepKinds } from '../steps/kinds.ts';
import type { Written } from '../written.ts';

/** The kinds that one workspace's files may use: the built-in ones, then those of its plug-ins. */
export interface Kinds {
  steps: readonly StepKind[];
  connections: readonly ConnectionKind[];
}

export const builtInKinds: Kinds = { steps: stepKinds, connections: connectionKinds };

export function writtenRulesOf({ steps, connections }: Kinds): Written {
  const sending = steps.filter(({ reach, blocks }) => reach !== 'local' && !blocks);
  return {
    steps: Object.fromEntries(
      sending.map(({ name, credentials, textMaps, movable }) => [name, { credentials, textMaps, movable }]),
    ),
    connections: Object.fromEntries(connections.map(({ key, credentials }) => [key, { credentials }])),
  };
}
