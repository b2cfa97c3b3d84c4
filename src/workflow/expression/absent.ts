import { PatchbayError } from '../../base/errors.ts';
import { envFileName } from '../../base/paths.ts';

/** Names whose absent fields are errors: a row filter or a credential must not vanish. */
export const STRICT_NAMES: readonly string[] = ['caller', 'env'];

/** `path` is such as `args.city`, and `place` names the expression or the line that read it. */
export function absentError(path: string, place: string): PatchbayError {
  if (path.startsWith('env.')) {
    const name = path.slice('env.'.length);
    const remedy = `Add ${name}=… to ${envFileName()}, or give a default with ??.`;
    return new PatchbayError('missing_env', `The environment variable ${name} is not set. ${remedy}`);
  }
  const remedy = /^caller\b/.test(path)
    ? 'Call with a key or a sign-in that has it, or give a default with ??.'
    : 'Give it a default with ??, or check the spelling.';
  return new PatchbayError('expression_error', `${path} has no value in ${place}. ${remedy}`);
}
