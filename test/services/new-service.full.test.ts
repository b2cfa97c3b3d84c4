import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { scaffold } from '../../src/services/script/scaffold.ts';
import { host } from './hosting.ts';

// The store's native module is built for one Node.js, so only the service runs on the other, started as a script is.
test('a new service runs on Node.js 24 with nothing installed, and without a warning', async () => {
  const { scriptPath, script } = scaffold('hello');
  const loader = pathToFileURL(packageFile('dist/services/script/register.js')).href;
  const service = { command: process.env.NODE24, args: ['--import', loader, scriptPath] };
  const { use, health } = await host(service, { files: { [scriptPath]: script } });
  expect((await use('greet', { name: 'Ada' })).text).toBe('Hello, Ada!');
  expect(health()).toMatchObject({ status: 'healthy', log: [] });
});
