import { mkdtempSync, readFileSync, rmSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const SHARED_MEMORY = '/dev/shm';
const ROOM_BYTES = 2 ** 31;

/** Containers often have a small one, or one from which no program may run. */
function hasSharedMemory() {
  if (process.platform !== 'linux') return false;
  const mount = readFileSync('/proc/mounts', 'utf8')
    .split('\n')
    .findLast((line) => line.includes(` ${SHARED_MEMORY} `));
  if (!mount || mount.includes('noexec')) return false;
  const { bavail, bsize } = statfsSync(SHARED_MEMORY);
  return bavail * bsize > ROOM_BYTES;
}

/** Makes the folder for the quick tests' files. On a disk, each of their stores would wait for it to sync. */
export default function makeMemoryFolder(project) {
  const dir = mkdtempSync(join(hasSharedMemory() ? SHARED_MEMORY : tmpdir(), 'tests-'));
  project.provide('memoryFolder', dir);
  return () => rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
}
