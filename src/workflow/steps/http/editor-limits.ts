import type { EditorLimits } from '../../connections/connection.ts';
import { compileParts } from '../../expression/template.ts';
import { choosesHost } from './address-template.ts';
import type { Settings } from './settings.ts';

/** A host that is written out is trusted at run time, even if it is private. One that an expression gives is checked. */
export function needsAdmin({ allowPrivate, connection, url }: Settings, editors: EditorLimits): string | undefined {
  if (allowPrivate) return 'has "allowPrivate".';
  if (connection !== undefined || typeof url !== 'string') return undefined;
  const ignore = (): void => {};
  const site = { path: [], names: new Set<string>(), limits: editors.limits };
  const parts = compileParts(url, { ...site, report: ignore, onReference: ignore, onSandboxNeeded: ignore });
  if (choosesHost(parts) || editors.isListedHost(parts[0])) return undefined;
  return `sends a request to ${url}. To let editors do so, add its host to "editors.hosts" in patchbay.yaml.`;
}
