import { isDeepStrictEqual } from 'node:util';
import { matchesGlob } from '../../base/glob.ts';
import { valueAt } from '../../base/value-paths.ts';
import { rateLimitSchema } from '../../workflow/definition/rule-schema.ts';
import type { Finding } from './finding.ts';
import { limitsHold } from './placed-rules.ts';
import { widens } from './widened-access.ts';

/** Says what a change of one setting newly allows, if anything. */
type Comparison = (before: unknown, after: unknown) => string | false | undefined;

const listOf = (value: unknown): string[] => [value ?? []].flat().map(String);
const limitsOf = (value: unknown) => [rateLimitSchema.safeParse(value).data ?? []].flat();
const rankOf = (role: unknown): number => ['caller', 'viewer', 'editor'].indexOf(String(role));

const gains: Comparison = (before, after) => {
  const added = listOf(after).filter((name) => !listOf(before).some((pattern) => matchesGlob(pattern, name)));
  return added.length > 0 && `now has ${added.join(', ')}`;
};
const trustsAnother: Comparison = (before, after) =>
  after !== undefined && !isDeepStrictEqual(before, after) && `now trusts ${after}`;

const COMPARISONS: Record<string, Comparison> = {
  plugins: gains,
  allowedHosts: gains,
  allowedOrigins: gains,
  'editors.connections': gains,
  'editors.hosts': gains,
  rateLimit: (before, after) => !limitsHold(limitsOf(before), limitsOf(after)) && 'lets more calls through',
  trustedProxies: (before, after) => Number(after) > Number(before ?? 0) && 'trusts more of X-Forwarded-For',
  signIn: (before, after) => !!before && !after && 'is gone, which can open /mcp to strangers',
  'signIn.builtIn': (before, after) => before !== true && after === true && 'is switched on',
  'signIn.passwords': (before, after) => before === false && after !== false && 'is switched on',
  'signIn.oidc.issuer': trustsAnother,
  'signIn.oidc.newAccounts': (before, after) => rankOf(after) > rankOf(before) && `makes newcomers ${after}s`,
  'signIn.oidc.trustEmail': (before, after) => !before && !!after && 'accepts unverified addresses',
  'signIn.tokens.issuer': trustsAnother,
  'signIn.tokens.audience': trustsAnother,
  'signIn.tokens.jwksUri': trustsAnother,
  'signIn.tokens': (before, after) => {
    const lost = listOf(valueAt(before, ['scopes'])).filter((one) => !listOf(valueAt(after, ['scopes'])).includes(one));
    return !!after && lost.length > 0 && `no longer requires the scope ${lost.join(', ')}`;
  },
};

/** Compares two versions of patchbay.yaml, as they are written. */
export function* widenedSettings(before: unknown, after: unknown): Generator<Finding> {
  for (const [name, compare] of Object.entries(COMPARISONS)) {
    const path = name.split('.');
    const what = compare(valueAt(before, path), valueAt(after, path));
    if (what) yield widens([path, `"${name}" ${what}`]);
  }
}
