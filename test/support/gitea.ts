import { execFile } from 'node:child_process';
import { chownSync, constants, copyFileSync, existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { account, dataFolder, freePort, runServer } from './database-server.ts';

const PASSWORD = 'gitea-test-password';

const settings = (folder: string, port: number) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[git]
HOME_PATH = ${folder}/home
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[migrations]
ALLOWED_DOMAINS = localhost
[webhook]
ALLOWED_HOST_LIST = loopback
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
INVALIDATE_REFRESH_TOKENS = true
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Error
console.STDERR = true
`;

/** A real Gitea on a free loopback port, which contacts nothing else. `admin` is its first user. Call `close` when done. */
export async function startGitea() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const installed = process.env.GITEA ?? join(cache, 'patchbay/gitea/bin/gitea');
  if (!existsSync(installed))
    throw new Error('These tests need Gitea. Run .ci/run, or give the path of gitea in GITEA.');
  const folder = dataFolder('patchbay-gitea-');
  // Gitea does not run as root, and another account cannot read root's home folder.
  const command = join(folder, 'gitea');
  copyFileSync(installed, command, constants.COPYFILE_FICLONE);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, 'app.ini');
  writeFileSync(config, settings(folder, port));
  if (account) chownSync(config, account.uid, account.gid);
  const env = { PATH: process.env.PATH, HOME: folder };
  const common = ['--work-path', folder, '--config', config];

  const server = await runServer({
    folder,
    url,
    command,
    env,
    args: [...common, 'web'],
    stopSignal: 'SIGKILL',
    query: async () => [await (await fetch(`${url}/api/v1/version`)).json()],
  });

  /** One request under /api/v1. It gives the reply's JSON, and fails unless the status is 2xx. */
  async function request(authorization: string, method: string, path: string, body?: unknown) {
    const headers = { authorization, 'content-type': 'application/json' };
    const reply = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`Gitea answered ${method} ${path} with ${reply.status}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  async function userOf(name: string) {
    const basic = `Basic ${btoa(`${name}:${PASSWORD}`)}`;
    const createToken = async (label: string, scopes = ['all']): Promise<string> =>
      (await request(basic, 'POST', `/users/${name}/tokens`, { name: label, scopes })).sha1;
    const token = await createToken('first');
    return {
      name,
      password: PASSWORD,
      token,
      createToken,
      revokeToken: (label: string) => request(basic, 'DELETE', `/users/${name}/tokens/${label}`),
      api: (method: string, path: string, body?: unknown) => request(`token ${token}`, method, path, body),
    };
  }

  const first = ['--admin', '--username', 'owner', '--password', PASSWORD, '--email', 'owner@example.com'];
  await promisify(execFile)(command, [...common, 'admin', 'user', 'create', ...first], {
    ...account,
    env,
    cwd: folder,
  });
  const admin = await userOf('owner');

  return {
    url,
    admin,
    /** A user with a password and a token of every scope. Its `api(method, path, body)` acts as that user. */
    async createUser(name: string) {
      const user = { username: name, email: `${name}@example.com`, password: PASSWORD, must_change_password: false };
      await admin.api('POST', '/admin/users', user);
      return userOf(name);
    },
    close: server.close,
  };
}
