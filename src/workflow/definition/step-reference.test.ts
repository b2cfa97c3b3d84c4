import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { limitsSchema } from '../../base/limits.ts';
import { Secrets } from '../../base/secrets.ts';
import { stepKinds } from '../steps/kinds.ts';
import { loadServer } from './load-server.ts';
import { stepReference } from './step-reference.ts';

const CONNECTIONS = { docs: { documents: './handbook' }, mail: { smtp: 'smtp://mail.example', from: 'a@example.com' } };
const page = stepReference();
const sectionOf = (name) => page.split('\n## ').find((section) => section.startsWith(`${name}\n`));

test.each(stepKinds)("the page's example of $name loads", async ({ name }) => {
  const steps = parse(/```yaml\n(.*?)```/s.exec(sectionOf(name))[1]);
  expect(steps).toEqual([expect.objectContaining({ [name]: expect.anything() })]);
  const connection = steps[0][name].connection;
  const settings =
    name === 'http' ? { http: 'https://api.example' } : (CONNECTIONS[connection] ?? { sqlite: 'shop.db' });
  const file = { connections: connection && { [connection]: settings }, tools: { example: { steps } } };
  const surroundings = { workspaceDir: '.', env: {}, limits: limitsSchema.parse({}), secrets: new Secrets() };
  expect((await loadServer('example', stringify(file), surroundings)).problems).toEqual([]);
});

test('settings have their type, default and meaning', () => {
  expect(sectionOf('each')).toContain('| `concurrency` | whole number | `1` | How many items run at once. |');
  expect(sectionOf('sql')).toContain('| `query` | SQL | required |');
});
