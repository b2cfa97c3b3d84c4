import { PatchbayError } from '../../base/errors.ts';
import type { Secrets } from '../../base/secrets.ts';
import { Mask } from '../../base/secrets.ts';
import { describeWrites, type Write, withWrites } from '../../base/writes.ts';
import type { Checkpoint } from './checkpoints.ts';

/** What a run had changed outside by its last checkpoint, in order. */
export function writesIn(checkpoints: Map<string, Checkpoint>): Write[] | undefined {
  const startOf = ({ startedAt, end }: Checkpoint): number => Number(new Date(startedAt ?? end?.record.startedAt ?? 0));
  const inOrder = [...checkpoints].sort(([, a], [, b]) => startOf(a) - startOf(b));
  const writes = inOrder.flatMap(([name, { writes, writing, end }]): Write[] => {
    if (writes) return writes;
    if (writing) return [{ step: writing, made: 0, unknown: 1 }];
    // Version 0.2.0 kept only that a step wrote, so its place stands for its id.
    const isInnermost = end?.wrote && !inOrder.some(([other]) => other.startsWith(`${name}/`));
    return isInnermost ? [{ step: decodeURIComponent(name.replace(/^.*\/|@\d*$/g, '')), made: 1, unknown: 0 }] : [];
  });
  return writes.length > 0 ? withWrites([], writes) : undefined;
}

/** For a run that ends while no process has it: the error for its caller, and the one for its record. */
export function withWritesMade(
  error: PatchbayError,
  checkpoints: Map<string, Checkpoint>,
  secrets: Secrets,
  byScript: Write[] = [],
): { told: PatchbayError; recorded: PatchbayError } {
  const listing = (writes: Write[] | undefined): PatchbayError => {
    if (!writes) return error;
    const message = `${error.message}\n${describeWrites(writes)}`;
    const details = { ...error.details, writes };
    return Object.assign(new PatchbayError(error.code, message, { details }), { step: error.step });
  };
  const earlier = new Mask([...checkpoints.values()].flatMap(({ hidden }) => hidden?.secrets ?? []));
  const made = byScript.length > 0 ? byScript : writesIn(checkpoints);
  const writes = made && secrets.maskValue(earlier.value(made));
  // An address may hold a sensitive value, and the record has each step's request already.
  const bare = writes?.map((write) => ({ ...write, what: undefined }));
  return { told: listing(writes), recorded: listing(bare && withWrites([], bare)) };
}
