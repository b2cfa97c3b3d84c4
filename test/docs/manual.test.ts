import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { limitsSchema } from '../../src/base/limits.ts';
import { packageFile } from '../../src/base/paths.ts';
import { commands } from '../../src/cli/commands/all.ts';
import { settingsSchema } from '../../src/runtime/settings.ts';
import { formatProblem, isError } from '../../src/workflow/definition/problems.ts';
import { stepReference } from '../../src/workflow/definition/step-reference.ts';
import { openWorkspace } from '../support/workspace.ts';

const read = (name) => readFileSync(packageFile(name), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(packageFile('docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const filesIn = (page) =>
  [...read(page).matchAll(/```yaml\n(# (servers\/[\w-]+\.yaml)\b.*?)```/gs)].map(([, source, name]) => [name, source]);

test.each(PAGES.filter((page) => filesIn(page).length > 0))('the server files in %s load', async (page) => {
  const everyFile = Object.fromEntries(PAGES.flatMap(filesIn));
  for (const [name, source] of filesIn(page)) {
    const { problems } = await openWorkspace({ ...everyFile, [name]: source }, { allowProblems: true });
    expect(
      problems()
        .filter((problem) => problem.file === name && isError(problem))
        .map(formatProblem),
    ).toEqual([]);
  }
});

test('every link in the manual leads somewhere', () => {
  const anchorsOf = (text) =>
    [...text.matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(packageFile(target)) && (!anchor || anchorsOf(read(target)).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the step reference is current (npm run reference writes it)', () => {
  expect(read('docs/steps.md')).toBe(stepReference());
});

test('every setting and limit is in the manual', () => {
  const names = [...Object.keys(settingsSchema.shape), ...Object.keys(limitsSchema.shape)];
  expect(names.filter((name) => !read('docs/settings.md').includes(`\`${name}`))).toEqual([]);
});

test('every command and option is in the manual', () => {
  const program = new Command();
  for (const register of commands) register(program);
  const rows = read('docs/commands.md').split('\n');
  const importPages = ['importing', 'import-openapi', 'exploring', 'documents'].map((name) => read(`docs/${name}.md`));
  const missingFrom = (command, usage) => {
    if (command.commands.length > 0)
      return command.commands.flatMap((inner) => missingFrom(inner, `${usage} ${inner.name()}`.trim()));
    const row = rows.find((line) => new RegExp(`^\\|[^|]*\`${usage}[ \`]`).test(line));
    if (!row) return [usage];
    const text = [row, '--dir --env --json ', ...(usage.startsWith('import') ? importPages : [])].join(' ');
    const isNamed = ({ long }) => new RegExp(`${long}[ \`]`).test(text);
    return command.options.filter((option) => !isNamed(option)).map(({ long }) => `${usage} ${long}`);
  };
  expect(missingFrom(program, '')).toEqual([]);
});

test("the README's table has every page", () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').split('## The manual')[1].includes(`(${page})`))).toEqual(
    [],
  );
});
