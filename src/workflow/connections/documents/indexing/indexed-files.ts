import type { Language } from '../../../../base/text/languages.ts';
import type { DocumentIndex, IndexedFile, NewFile } from '../../../../store/document-index.ts';
import { isInScope, type Scope } from '../scope.ts';

const MOST_VIEWS = 16;

/** What one caller can see of the index. Every figure that ranking uses comes from here, so hidden files affect none. */
export interface View {
  /** Without those that are skipped. */
  files: IndexedFile[];
  /** By a passage's id less `base`: its file's place in `files` plus one, or 0. */
  owners: Int32Array;
  base: number;
  passageCount: number;
  languages: Language[];
}

export const fileOf = (view: View, passage: number): IndexedFile | undefined =>
  view.files[(view.owners[passage - view.base] ?? 0) - 1];

/** The index's list of files, kept in memory. */
export class IndexedFiles {
  #byPath = new Map<string, IndexedFile>();
  readonly #views = new Map<string, View>();
  readonly #index: DocumentIndex;

  constructor(index: DocumentIndex) {
    this.#index = index;
  }

  /** As they are now, with what other processes have written. */
  current(): ReadonlyMap<string, IndexedFile> {
    const files = this.#index.filesIfChanged();
    if (files) {
      this.#byPath = new Map(files.map((file) => [file.path, file]));
      this.#views.clear();
    }
    return this.#byPath;
  }

  write(added: NewFile[], removed: string[]): void {
    if (added.length + removed.length === 0) return;
    for (const file of this.#index.write(added, removed)) this.#byPath.set(file.path, file);
    for (const path of removed) this.#byPath.delete(path);
    this.#views.clear();
  }

  view(scope: Scope): View {
    const all = this.current();
    const key = JSON.stringify([scope.hidden, scope.folder]);
    if (this.#views.size > MOST_VIEWS) this.#views.clear();
    const view =
      this.#views.get(key) ??
      viewOf(
        [...all.values()].filter(({ count }) => count > 0),
        scope,
      );
    this.#views.set(key, view);
    return view;
  }
}

function viewOf(all: IndexedFile[], scope: Scope): View {
  const inScope = isInScope(scope);
  const files = all.filter(({ path }) => inScope(path));
  const base = files.reduce((least, { first }) => Math.min(least, first), files[0]?.first ?? 0);
  const owners = new Int32Array(files.reduce((end, { first, count }) => Math.max(end, first + count), base) - base);
  const languages = new Set<Language>();
  let passageCount = 0;
  for (const [at, { first, count, language }] of files.entries()) {
    owners.fill(at + 1, first - base, first - base + count);
    languages.add(language as Language);
    passageCount += count;
  }
  return { files, owners, base, passageCount, languages: [...languages].sort() };
}
