import { writeJson } from '../../base/exact-json.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Run } from '../run.ts';
import type { SensitiveFields } from '../sensitive.ts';
import type { Checkpoints } from './checkpoints.ts';

/** No step's checkpoint has this name. */
const NAME = 'hidden';

export interface Hidden {
  secrets: [value: string, label: string][];
  sensitive: SensitiveFields['known'] | undefined;
  /** A step has used the caller's own credential. */
  personal?: boolean;
}

/**
 * Checkpoints which values must be masked. The process that resumes a run cannot always tell: the last one fetched a
 * token, a key has been replaced since, or a called tool with sensitive fields does not run again.
 */
export class HiddenValues {
  readonly #checkpoints: Checkpoints;
  readonly #secrets: Map<string, string>;
  #kept = 0;

  constructor(checkpoints: Checkpoints, root: Run, secrets: Secrets) {
    const earlier = checkpoints.recall(NAME)?.hidden;
    this.#checkpoints = checkpoints;
    this.#secrets = new Map(earlier?.secrets);
    for (const [value, label] of this.#secrets) secrets.add(value, label, root.server?.definition?.file.name);
    if (earlier?.personal) root.credentials.adopt([]);
    if (!earlier?.sensitive) return;
    root.record.hideFields(earlier.sensitive.names).learn(earlier.sensitive.values, true);
  }

  /** Called before `value` is checkpointed, so that both are committed together. */
  keep(run: Run, value: unknown): void {
    for (const [secret, label] of run.mask.foundIn(writeJson(value))) this.#secrets.set(secret, label);
    const sensitive = run.sensitive?.known;
    const { personal } = run;
    const count =
      this.#secrets.size + Number(personal) + (sensitive ? sensitive.names.length + sensitive.values.length : 0);
    if (count === this.#kept) return;
    this.#kept = count;
    this.#checkpoints.keep(NAME, { hidden: { secrets: [...this.#secrets], sensitive, personal } });
  }
}
