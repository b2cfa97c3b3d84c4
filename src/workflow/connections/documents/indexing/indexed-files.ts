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
  readonly #views = new Map<string, { view: View; inScope: (path: string) => boolean }>();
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
    const written = this.#index.write(added, removed);
    if (removed.length > 0 || written.some(({ path }) => this.#byPath.has(path))) this.#views.clear();
    // Otherwise each search of an index that is being built would go through all of its files again.
    for (const { view, inScope } of this.#views.values()) extend(view, written, inScope);
    for (const file of written) this.#byPath.set(file.path, file);
    for (const path of removed) this.#byPath.delete(path);
  }

  /** The next write may change it. */
  view(scope: Scope): View {
    const all = this.current();
    const key = JSON.stringify([scope.hidden, scope.folder]);
    const kept = this.#views.get(key);
    if (kept) return kept.view;
    if (this.#views.size > MOST_VIEWS) this.#views.clear();
    const view: View = { files: [], owners: new Int32Array(), base: 0, passageCount: 0, languages: [] };
    const inScope = isInScope(scope);
    extend(view, [...all.values()], inScope);
    this.#views.set(key, { view, inScope });
    return view;
  }
}

/** The passages of `newer` have higher ids than any that the view has. */
function extend(view: View, newer: IndexedFile[], inScope: (path: string) => boolean): void {
  const files = newer.filter(({ path, count }) => count > 0 && inScope(path));
  if (files.length === 0) return;
  if (view.files.length === 0) view.base = files.reduce((least, { first }) => Math.min(least, first), Infinity);
  const { base } = view;
  const owners = new Int32Array(files.reduce((end, { first, count }) => Math.max(end, first + count), base) - base);
  owners.set(view.owners);
  const languages = new Set(view.languages);
  for (const file of files) {
    owners.fill(view.files.push(file), file.first - base, file.first - base + file.count);
    languages.add(file.language as Language);
    view.passageCount += file.count;
  }
  view.owners = owners;
  view.languages = [...languages].sort();
}
