import type { Problem } from '../../workflow/definition/problems.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';

/** Where server files, settings and secrets are kept: a folder, or the shared database. */
export interface Workspace {
  /** Relative paths in files start here. */
  readonly dir: string;
  /** Each server file's text, by id. */
  servers(): Promise<Map<string, string>>;
  /**
   * Writes a server file or, for `null`, removes it. With `expected` (`null` for no file) it throws `conflict` unless
   * that is what the file holds now.
   */
  writeServer(id: string, source: string | null, expected?: string | null): Promise<void>;
  /** What importers last wrote, by the server's id: for one server, or for all. */
  imports(id?: string): Promise<Map<string, string>>;
  writeImport(id: string, text: string | null): Promise<void>;
  /** The text of patchbay.yaml; empty when there is none. */
  settings(): Promise<string>;
  /** The workspace's secrets under the process's environment. An empty variable counts as unset. */
  env(): Promise<Env>;
  /** Warnings about the lines of `.env`, as it was last read. */
  envProblems(): Problem[];
  setSecrets(values: Record<string, string>): Promise<void>;
  /** Resolves once changes are being watched. */
  watch(onChange: () => void): Promise<void>;
  close(): Promise<void>;
}
