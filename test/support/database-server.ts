import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export interface DatabaseServer {
  /** Reaches a first, empty database as an administrator with a password. */
  url: string;
  /** Makes another empty database and gives its URL. */
  createDatabase(): Promise<string>;
  /** Runs one statement as the administrator and gives its rows. */
  query(sql: string, url?: string): Promise<Record<string, unknown>[]>;
  /** Drops every connection and ends the server. The data stays. */
  stop(): Promise<void>;
  /** Starts the stopped server again on the same port. */
  start(): Promise<void>;
  restart(): Promise<void>;
  /** Stops the server and removes its data. */
  close(): Promise<void>;
}

export interface ServerRecipe {
  folder: string;
  url: string;
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Runs it as the user who runs the tests, even root. */
  ownAccount?: boolean;
  stopSignal: NodeJS.Signals;
  query(sql: string, url: string): Promise<Record<string, unknown>[]>;
}

const NOBODY = 65534;

/** Database servers refuse to run as root. */
export const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function findProgram(name: string, otherFolders: string[], debianPackage: string): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...otherFolders];
  const found = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
  if (!found) throw new Error(`These tests need ${name}. Install it (on Debian: apt install ${debianPackage}).`);
  return found;
}

export function dataFolder(prefix: string): string {
  const folder = mkdtempSync(join(tmpdir(), prefix));
  if (account) chownSync(folder, account.uid, account.gid);
  return folder;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function runServer({
  folder,
  url,
  command,
  args,
  env,
  ownAccount,
  stopSignal,
  query,
}: ServerRecipe): Promise<DatabaseServer> {
  let stop = async () => {};
  let databases = 0;

  async function start() {
    const child = spawn(command, args, {
      ...(ownAccount ? {} : account),
      cwd: folder,
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    const exited = once(child, 'exit');
    const signal = () => child.kill(stopSignal);
    let log = '';
    child.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    process.once('exit', signal);
    stop = async () => {
      process.off('exit', signal);
      signal();
      await exited;
    };
    for (const deadline = Date.now() + 50_000; ; await setTimeout(50)) {
      try {
        await query('select 1', url);
        return;
      } catch (error) {
        if (child.exitCode === null && Date.now() < deadline) continue;
        await stop();
        throw new Error(`${command} did not start:\n${log}`, { cause: error });
      }
    }
  }

  await start();
  return {
    url,
    start,
    stop: () => stop(),
    restart: () => stop().then(start),
    query: (sql, other = url) => query(sql, other),
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(`create database ${name}`, url);
      return new URL(name, url).href;
    },
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
