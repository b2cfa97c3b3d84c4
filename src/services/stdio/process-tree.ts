import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const SURVEY_MS = 2000;
const POLL_MS = 20;
/** Remembers the last list of groups that it was sent, and ends them when its input closes: that is, when we die. */
const WATCHDOG = [
  'while read -r line; do groups=$line; done',
  'for group in $groups; do kill -s TERM -- "-$group"; done',
  'sleep 1',
  'for group in $groups; do kill -s KILL -- "-$group"; done',
].join('\n');

const run = promisify(execFile);

/** A child and everything that it has started. */
export interface ProcessTree {
  /** Notes the descendants that have left the child's process group, while they can still be traced to it. */
  survey(): Promise<void>;
  /** Asks every process to stop, and kills those that are left after `graceMs`. */
  end(graceMs: number): Promise<void>;
}

/** On POSIX the child must lead a process group of its own. */
export function processTree(child: ChildProcess, pid: number, onFault: (message: string) => void): ProcessTree {
  return process.platform === 'win32' ? windowsTree(child, pid) : new ProcessGroups(pid, onFault);
}

function windowsTree(child: ChildProcess, pid: number): ProcessTree {
  return {
    survey: async () => {},
    async end() {
      // Once the child has gone, its number may be another program's.
      if (child.exitCode !== null || child.signalCode) return;
      await run('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true }).catch(() => child.kill());
    },
  };
}

class ProcessGroups implements ProcessTree {
  #groups: number[];
  readonly #watchdog: ChildProcess;
  readonly #timer = setInterval(() => this.survey(), SURVEY_MS).unref();

  constructor(pid: number, onFault: (message: string) => void) {
    this.#groups = [pid];
    // A shell costs under a megabyte, where another Node.js would cost forty.
    this.#watchdog = spawn('/bin/sh', ['-c', WATCHDOG], {
      detached: true,
      env: { PATH: process.env.PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#watchdog.on('error', ({ message }) => onFault(`It may outlive a killed Patchbay: ${message}`));
    this.#watchdog.stdin?.on('error', () => {}).write(`${pid}\n`);
  }

  async survey(): Promise<void> {
    const found = await descendantsOf(this.#groups);
    // Only the leader of a group has a group under its own number.
    const groups = [...new Set([...this.#groups, ...found])].filter((group) => signal(group, 0));
    if (String(groups) !== String(this.#groups)) this.#watchdog.stdin?.write(`${groups.join(' ')}\n`);
    this.#groups = groups;
  }

  async end(graceMs: number): Promise<void> {
    clearInterval(this.#timer);
    await this.survey();
    let left = this.#groups.filter((group) => signal(group, 'SIGTERM'));
    for (const deadline = Date.now() + graceMs; left.length > 0 && Date.now() < deadline; ) {
      await sleep(POLL_MS);
      left = left.filter((group) => signal(group, 0));
    }
    for (const group of left) signal(group, 'SIGKILL');
    this.#watchdog.kill('SIGKILL');
  }
}

/** Says whether the group exists. */
function signal(group: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, name);
  } catch {
    return false;
  }
}

async function descendantsOf(parents: number[]): Promise<number[]> {
  const children = parents.length > 0 ? await childrenOf(parents) : [];
  return children.length > 0 ? [...children, ...(await descendantsOf(children))] : [];
}

/** A process may end at any moment, and then it has no children. */
async function childrenOf(parents: number[]): Promise<number[]> {
  const inProc = async (pid: number): Promise<string> => {
    const threads = await readdir(`/proc/${pid}/task`);
    const lists = threads.map((thread) => readFile(`/proc/${pid}/task/${thread}/children`, 'utf8').catch(() => ''));
    return (await Promise.all(lists)).join(' ');
  };
  const lists =
    process.platform === 'linux'
      ? parents.map(inProc)
      : [run('pgrep', ['-P', parents.join(',')]).then(({ stdout }) => stdout)];
  const text = (await Promise.all(lists.map((list) => list.catch(() => '')))).join(' ');
  return (text.match(/\d+/g) ?? []).map(Number);
}
