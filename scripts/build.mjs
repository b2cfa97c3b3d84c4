import { execFileSync } from 'node:child_process';

execFileSync('node_modules/.bin/tsc', ['--noCheck'], { stdio: 'inherit' });
