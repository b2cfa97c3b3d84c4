import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { TestResult } from '../../authoring/replay/run-tests.ts';
import { printable, printJson } from '../output.ts';
import { findWorkspace, reportCommand, type WorkspaceOptions } from '../workspace-command.ts';

export function testCommand(program: Command): void {
  reportCommand(program, 'test [filters...]', 'replay tests/ offline; a filter is part of a path, name or tool')
    .option('--junit <file>', 'also write a JUnit report')
    .action(async (filters: string[], options: WorkspaceOptions & { junit?: string }) => {
      const [{ runTests }, { FolderWorkspace }] = await Promise.all([
        import('../../authoring/replay/run-tests.ts'),
        import('../../runtime/workspace/folder-workspace.ts'),
      ]);
      const workspace = new FolderWorkspace(findWorkspace(options), process.env);
      const results = await runTests(workspace, filters);
      if (options.junit) {
        const { junitReport } = await import('../../authoring/replay/junit.ts');
        mkdirSync(dirname(options.junit), { recursive: true });
        writeFileSync(options.junit, junitReport(results));
      }
      if (results.some(({ status }) => status !== 'passed')) process.exitCode = 1;
      if (options.json) printJson({ results });
      else printResults(results);
    });
}

function printResults(results: TestResult[]): void {
  if (results.length === 0) {
    console.log('There are no tests yet. Make one from a record: patchbay runs save <run>');
    return;
  }
  for (const { file, name, status, failures } of results) {
    console.log(printable(`${status === 'passed' ? 'ok  ' : 'FAIL'}  ${file}${name === file ? '' : `  ${name}`}`));
    for (const failure of failures) console.error(`${printable(failure).replace(/^(?=.)/gm, '      ')}\n`);
  }
  const passed = results.filter(({ status }) => status === 'passed').length;
  console.log(`${passed} passed, ${results.length - passed} failed.`);
}
