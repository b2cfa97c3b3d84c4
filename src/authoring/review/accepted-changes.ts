import { createHash } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../runtime/workspace/read-text.ts';
import { serverFileName } from '../../workflow/definition/load-server.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import type { EarlierFiles } from './earlier-files.ts';

export const ACCEPTED_FILE = 'accepted-changes.txt';
const HEADING = '# Changes that are meant, written by "patchbay check --accept". Each holds for one edit of its file.';

/** The breaks and widenings that a workspace's author has said are meant. The list is committed, so a reviewer sees it. */
export class AcceptedChanges {
  readonly #path: string;
  readonly #versions: Map<string, string>[];
  #lines: Set<string>;

  constructor(dir: string, earlier: EarlierFiles, now: EarlierFiles) {
    this.#path = join(dir, ACCEPTED_FILE);
    this.#versions = [earlier, now].map(textsByName);
    this.#lines = new Set(readText(this.#path)?.split(/\r?\n/));
  }

  has(problem: Problem): boolean {
    return problem.isChange === true && this.#lines.has(this.#lineFor(problem));
  }

  /** Replaces the list with the changes among these problems. */
  accept(problems: Problem[]): void {
    this.#lines = new Set(problems.filter(({ isChange }) => isChange).map((problem) => this.#lineFor(problem)));
    if (this.#lines.size === 0) rmSync(this.#path, { force: true });
    else writeFileSync(this.#path, `${[HEADING, ...this.#lines].join('\n')}\n`);
  }

  /** A message does not say how far a rule was loosened, so a line is tied to the file's text before and after. */
  #lineFor({ file, message }: Problem): string {
    const texts = this.#versions.map((version) => version.get(file)?.replaceAll('\r\n', '\n'));
    const digest = createHash('sha256').update(JSON.stringify(texts)).digest('hex').slice(0, 16);
    return `${file} ${digest} ${message.replace(/\s+/g, ' ')}`;
  }
}

function textsByName({ servers, settings = '' }: EarlierFiles): Map<string, string> {
  const texts = new Map([...servers].map(([id, source]) => [serverFileName(id), source]));
  return texts.set('patchbay.yaml', settings);
}
