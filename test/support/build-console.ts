import { execFileSync } from 'node:child_process';

export default function buildConsole() {
  execFileSync(process.execPath, ['scripts/build.mjs', 'console'], { stdio: 'inherit' });
}
