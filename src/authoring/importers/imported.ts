/** What an importer made. Nothing is written until it is saved. */
export interface Imported {
  servers: { id: string; source: string; tools?: number }[];
  /** The options that chose what to import, which an update repeats. None is a secret. */
  options?: Record<string, unknown>;
  /** Variables for `.env`. An empty value is one that the user has yet to fill in. */
  secrets: Record<string, string>;
  /** Choices that the user should know of, such as `discovery: search`. */
  notes: string[];
  skipped: { what: string; reason: string }[];
  /** Makes what the servers need outside the workspace, just before they are saved. Gives what undoes that. */
  prepare?(): Promise<() => Promise<void>>;
}

/** Importers choose `discovery: search` for a server with more tools than this, and the chat searches likewise. */
export const MOST_TOOLS_LISTED = 40;
