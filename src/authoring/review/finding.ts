import type { Path } from '../../base/source-place.ts';
import type { Composition } from '../../catalog/composition.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import type { YamlFile } from '../../workflow/definition/yaml-file.ts';

/** Something that a file may do, but its author should know of. */
export interface Finding {
  path: Path;
  message: string;
  remedy: string;
  isChange?: true;
}

export const asChanges = (findings: Iterable<Finding>): Finding[] =>
  Array.from(findings, (finding) => ({ ...finding, isChange: true }));

export const warningIn = (file: YamlFile, { path, message, remedy, ...marks }: Finding): Problem => ({
  ...file.problemAt('warning', path, message, remedy),
  ...marks,
});

/** One version of a server, among the others that it may include from. */
export interface ServerInPlace {
  server: LiveServer;
  composition: Composition;
}

/** A rule at the top of a file is found once for each tool. */
export const distinct = (findings: Finding[]): Finding[] => [
  ...new Map(findings.map((finding) => [`${finding.path} ${finding.message}`, finding])).values(),
];
