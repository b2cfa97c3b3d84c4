// Sets up what is missing, then serves workspace/. The first argument is for set-up.mjs, and the rest are for `serve`.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const [build, ...options] = process.argv.slice(2);
const shell = process.ppid;
try {
  const setUp = fileURLToPath(new URL('set-up.mjs', import.meta.url));
  execFileSync(process.execPath, [setUp, build, 'workspace'], { stdio: 'inherit' });
} catch {
  // It has said why.
  process.exit(1);
}

// npm passes a signal to the shell that runs this script, and some shells then end without passing it on.
const watch = setInterval(() => {
  if (process.ppid === shell) return;
  clearInterval(watch);
  process.kill(process.pid, 'SIGTERM');
}, 200).unref();

process.argv.splice(2, Infinity, 'serve', '--dir', 'workspace', ...options);
await import('../dist/cli/main.js');
