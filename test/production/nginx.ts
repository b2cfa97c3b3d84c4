import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { account, dataFolder, findProgram, freePort } from '../support/database-server.ts';

/** Runs nginx with deploy/nginx.conf, changed only in its addresses. Gives its URL. */
export async function startNginx(replicaPorts) {
  const [folder, port] = [dataFolder('patchbay-nginx-'), await freePort()];
  const site = readFileSync(packageFile('deploy/nginx.conf'), 'utf8')
    .replace(/replica-(\d):3000/g, (_all, number) => `127.0.0.1:${replicaPorts.at(number - 1) ?? replicaPorts[0]}`)
    .replace('listen 80;', `listen 127.0.0.1:${port};`);
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  const config = `daemon off; master_process off; pid nginx.pid; error_log error.log; events {}
    http { access_log off; ${scratch.join(' ')}\n${site} }`;
  writeFileSync(join(folder, 'nginx.conf'), config, { mode: 0o644 });
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'error.log'];
  const child = spawn(findProgram('nginx', ['/usr/sbin'], 'nginx'), args, { ...account, stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true, force: true });
  });
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/metrics`)).status, { timeout: 15_000 }).toBe(404);
  return url;
}
