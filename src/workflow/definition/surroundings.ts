import type { Limits } from '../../base/limits.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Kinds } from './kinds.ts';

export type Env = Readonly<Record<string, string>>;

/** What a file needs from its workspace in order to load. */
export interface Surroundings {
  workspaceDir: string;
  env: Env;
  limits: Limits;
  secrets: Secrets;
  /** By default, only the built-in ones. */
  kinds?: Kinds;
}
