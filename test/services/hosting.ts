import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { packageFile } from '../../src/base/paths.ts';
import { serviceOf } from '../../src/services/hosted-service.ts';
import { openWorkspace } from '../support/workspace.ts';

export const fixture = (name) => packageFile(`test/services/fixtures/${name}.mjs`);
export const serviceFile = (service, top = {}) => stringify({ ...top, service });
export const node = (...args) => ({ command: process.execPath, args });
export const plain = (quirks = {}, settings = {}) => ({
  ...node(fixture('plain-server'), JSON.stringify(quirks)),
  ...settings,
});
export const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 25 });

export function linesOf(dir, name) {
  return existsSync(join(dir, name)) ? readFileSync(join(dir, name), 'utf8').split('\n').filter(Boolean) : [];
}

/** A process that has ended but that nobody has reaped does not count. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

/** Hosts one service as the server `up`, and waits for its first try unless `wait` is false. */
export async function host(service, { files = {}, env = {}, top = {}, wait = true, open = openWorkspace } = {}) {
  const opened = await open({ 'servers/up.yaml': serviceFile(service, top), ...files }, { env });
  const hosted = () => serviceOf(opened.runtime.catalog.servers.get('up'));
  const ready = hosted().ready();
  if (wait) await ready;
  return {
    ...opened,
    hosted,
    health: () => hosted().health(),
    names: () => hosted().tools.map((tool) => tool.name),
    use: (tool, args, overrides) => opened.call(`up/${tool}`, args, overrides),
  };
}
