import type { Finding, VersionFigures } from './types.ts';

type Counts = Omit<VersionFigures, 'version'>;
type Rise = NonNullable<Finding['rise']>;

const LEAST = { errors: 3, rise: 0.05, deviations: 2.3 };

/** A test of two proportions, which chance alone passes about once in a hundred. */
function isWorse(after: Counts, before: Counts): boolean {
  const rise = after.errors / after.calls - before.errors / before.calls;
  const pooled = (after.errors + before.errors) / (after.calls + before.calls);
  const deviation = Math.sqrt(pooled * (1 - pooled) * (1 / after.calls + 1 / before.calls));
  return after.errors >= LEAST.errors && rise >= LEAST.rise && rise >= LEAST.deviations * deviation;
}

/** Compares each version with all those since the error rate last changed. */
export function errorRises(versions: Map<number, Counts>): Rise[] {
  const rises: Rise[] = [];
  let steady: Counts | undefined;
  for (const [version, counts] of [...versions].filter(([known]) => known > 0).sort(([a], [b]) => a - b)) {
    if (steady && isWorse(counts, steady)) rises.push({ before: steady, after: { version, ...counts } });
    else if (steady && isWorse(steady, counts)) {
      for (const rise of rises) if (!isWorse(counts, rise.before)) rise.fixedIn ??= version;
    } else if (steady) {
      steady = { calls: steady.calls + counts.calls, errors: steady.errors + counts.errors };
      continue;
    }
    steady = counts;
  }
  return rises;
}
