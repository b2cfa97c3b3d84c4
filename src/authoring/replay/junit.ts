import junit, { type Builder } from 'junit-report-builder';
import type { TestResult } from './run-tests.ts';

/** XML cannot hold control characters, even escaped. */
const forXml = (text: string): string => text.replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF\p{Cs}]/gu, '\uFFFD');

export function junitReport(results: TestResult[]): string {
  // The package's types describe an ES module, which it is not.
  const builder = (junit as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name('patchbay');
  for (const { file, name, status, failures, durationMs } of results) {
    const testCase = suite
      .testCase()
      .className(file)
      .name(forXml(name))
      .file(file)
      .time(Math.round(durationMs) / 1000);
    const [summary = ''] = failures[0]?.split('\n', 1) ?? [];
    if (status === 'failed') testCase.failure(forXml(summary)).stacktrace(forXml(failures.join('\n\n')));
    if (status === 'invalid') testCase.error(forXml(summary), undefined, forXml(failures.join('\n')));
  }
  return builder.build();
}
