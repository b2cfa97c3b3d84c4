import type { Limits } from '../../base/limits.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Embedder } from '../../base/text/meaning.ts';
import type { Kinds } from './kinds.ts';

export type Env = Readonly<Record<string, string>>;

/** What a file needs from its workspace in order to load. */
export interface Surroundings {
  workspaceDir: string;
  env: Env;
  limits: Limits;
  secrets: Secrets;
  /** The `embeddings` model as it is set now, if it is. */
  embedder?(): Embedder | undefined;
  /** By default, only the built-in ones. */
  kinds?: Kinds;
}
