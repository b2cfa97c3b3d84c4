import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const benchFile = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Each live child, with the function that stops it. */
const running = new Map();
/** The children on the servers' core, by their origins. */
const servers = new Map();
export const stopServers = () => Promise.all([...running.values()].map((stop) => stop()));

const scratch = mkdtempSync(join(tmpdir(), 'patchbay-bench-'));
// A database server that runs as another user must reach its own folder here.
chmodSync(scratch, 0o711);
export const scratchFolder = () => mkdtempSync(join(scratch, 'run-'));

process.on('exit', () => {
  for (const child of running.keys()) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const procStatus = (pid, field) => new RegExp(`${field}:\\s*(\\S+)`).exec(readFileSync(`/proc/${pid}/status`))[1];
export const residentMb = (pid) => Number(procStatus(pid, 'VmRSS')) / 1024;
export const peakMb = (pid) => Number(procStatus(pid, 'VmHWM')) / 1024;

const TICK_MICROSECONDS = 10_000;

/** Of a process and its children, whether they have ended or not. */
export function cpuMicroseconds(root) {
  let ticks = 0;
  for (const pid of readdirSync('/proc').filter(Number)) {
    const fields = statOf(pid);
    if (Number(pid) === root || Number(fields[1]) === root)
      for (const field of fields.slice(11, 15)) ticks += Number(field);
  }
  return ticks * TICK_MICROSECONDS;
}

/** The fields of /proc/<pid>/stat that follow the name, or none once the process has gone. */
function statOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  } catch {
    return [];
  }
}

/** The first and last of the cores that this process may use. */
function twoCores() {
  const allowed = process.platform === 'linux' ? procStatus('self', 'Cpus_allowed_list').split(/[,-]/) : [];
  if (allowed.length < 2) throw new Error('The benchmark pins processes with taskset: it needs Linux and two cores.');
  return { server: allowed[0], load: allowed.at(-1) };
}

const CORES = twoCores();
export const pinSelf = () => execFileSync('taskset', ['-a', '-cp', CORES.load, String(process.pid)]);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function isListening(port) {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Tries until `attempt` stops throwing, and gives its last error after half a minute. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + 30_000; ; await sleep(5)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Starts the command that `commandFor(port)` gives, with its children, on one core, and waits until it listens. */
export async function startPinned(commandFor, { env, core = 'server', signal = 'SIGTERM' } = {}) {
  const port = await freePort();
  const command = commandFor(String(port));
  const startedAt = performance.now();
  const child = spawn('taskset', ['-c', CORES[core], ...command], {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, PORT: String(port), ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let errors = '';
  child.stderr.on('data', (chunk) => {
    errors = (errors + chunk).slice(-2000);
  });
  const origin = `http://127.0.0.1:${port}`;
  running.set(child, stop);
  if (core === 'server') servers.set(origin, child);
  const exited = once(child, 'exit').then(() => {
    running.delete(child);
    servers.delete(origin);
  });
  await eventually(async () => {
    if (running.has(child) && !(await isListening(port))) throw new Error(`${command.join(' ')} never listened.`);
  });
  if (!running.has(child)) throw new Error(`${command.join(' ')} ended:\n${errors}`);
  async function stop() {
    child.kill(signal);
    child.kill('SIGCONT');
    const impatience = setTimeout(() => child.kill('SIGKILL'), 20_000);
    await exited;
    clearTimeout(impatience);
  }
  return { origin, pid: child.pid, startedAt, stop };
}

/**
 * Stops every other server on the core, until it is called with no address. What one does while it is idle, such as summing
 * up its records, would otherwise take the core from the one that is being measured.
 */
export function runOnly(url) {
  for (const [origin, child] of servers) child.kill(!url || origin === new URL(url).origin ? 'SIGCONT' : 'SIGSTOP');
}
