import { readFileSync, writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { join } from 'node:path';

/** The tests' own Gitea. Their code is TypeScript, which Node.js 20 needs Patchbay's loader for. */
export async function startGitea() {
  register('../../dist/services/script/hooks.js', import.meta.url);
  return (await import('../../test/support/gitea.ts')).startGitea();
}

export function setDiscovery({ dir }, id, discovery) {
  const file = join(dir, 'servers', `${id}.yaml`);
  writeFileSync(file, `discovery: ${discovery}\n${readFileSync(file, 'utf8').replace(/^discovery: .*\n/m, '')}`);
}
