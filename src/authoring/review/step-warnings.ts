import { sourcesOf } from '../../workflow/definition/load-documents.ts';
import type { Finding, ServerInPlace } from './finding.ts';

/** What each step's own kind warns of. */
export function stepWarnings({ server: { definition } }: ServerInPlace): Finding[] {
  const entries = definition ? [...definition.tools, ...definition.resources, ...definition.prompts] : [];
  return entries
    .flatMap(sourcesOf)
    .flatMap(({ kind, settings, path }) =>
      (kind.warnings?.(settings) ?? []).map((advice) => ({ ...advice, path: [...path, ...(advice.path ?? [])] })),
    );
}
