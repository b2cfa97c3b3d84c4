import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { builtInKinds } from '../../src/workflow/definition/kinds.ts';

const { steps, connections } = builtInKinds;
const NAMES = [...steps.map(({ name }) => name), ...connections.map(({ key }) => key)].join('|');
const QUOTED = `'(${NAMES})'`;

/** Most names are ordinary words too, so these look for the ways in which code tells kinds apart. */
const NAMING = [
  `\\b(step(\\.kind)?|(kind|form)\\??\\.(name|key|type)) [!=]== ${QUOTED}`,
  // A transport, a server, an import and the store have kinds of their own.
  `\\bkind [!=]== (?!'(http|code|documents|sqlite|postgres)')${QUOTED}`,
  // The ways of discovery share their names with two steps.
  `(?!'search', 'code')${QUOTED}, ${QUOTED}`,
  `${QUOTED} in `,
  `\\[\\.\\.\\.[\\w.]+, ${QUOTED}\\]`,
  `valueAt\\(\\w+, \\[${QUOTED}`,
  `from '[./a-z]*/steps/(${NAMES})/`,
].map((pattern) => new RegExp(pattern));

/** The kinds' own folders, and importers, which write steps and review what they wrote. */
const MAY_NAME = /^src\/(workflow\/(steps|connections)\/|authoring\/(importers\/|review\/imported-))|\.test\.ts$/;

const namesKind = (code) => NAMING.some((pattern) => pattern.test(code));

test.each([
  "step.kind === 'call'",
  "kind !== 'ask'",
  "form.name === 'http'",
  "new Set(['llm', 'sample'])",
  "'sqlite' in entry",
  "valueAt(value, ['call', 'tool'])",
  "import { x } from '../../workflow/steps/http/paging.ts'",
])('the search finds %s', (code) => expect(namesKind(code)).toBe(true));

test("no file outside a kind's folder tells kinds apart by name", () => {
  const files = ['src', 'console/src'].flatMap((dir) =>
    readdirSync(packageFile(dir), { recursive: true }).map((file) => `${dir}/${file}`),
  );
  const naming = files
    .filter((file) => /\.tsx?$/.test(file) && !MAY_NAME.test(file))
    .filter((file) => namesKind(readFileSync(packageFile(file), 'utf8')));
  expect(naming).toEqual([]);
});
