import { messageOf, PatchbayError } from '../../base/errors.ts';

const NETWORK_CODES =
  /^(ECONN(REFUSED|RESET)|ETIMEDOUT|EPIPE|E(HOST|NET)UNREACH|EAI_AGAIN|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;
const DEEPEST_CAUSE = 5;

/** What a plug-in threw, as the engine needs it. `subject` names the step or the connection. */
export function pluginFailure(thrown: unknown, subject: string): PatchbayError {
  if (thrown instanceof PatchbayError) return thrown;
  const foreign: PatchbayError = Object(thrown);
  // A plug-in's own dependency has the class of another copy of Patchbay.
  if (foreign.name === 'PatchbayError') return new PatchbayError(foreign.code, foreign.message, foreign);
  const message = `${subject} failed: ${messageOf(thrown)}`;
  const code = networkCode(thrown);
  if (!code) return new PatchbayError('code_error', message, { cause: thrown });
  // Not `unsent`, even for a refused connection: the plug-in may have sent something else before it.
  const named = message.includes(code) ? message : `${message} (${code})`;
  return new PatchbayError('connection_failed', named, { cause: thrown, retry: 'transient' });
}

function networkCode(thrown: unknown, depth = 0): string | undefined {
  const { code, cause } = Object(thrown);
  if (NETWORK_CODES.test(code)) return code;
  return cause && depth < DEEPEST_CAUSE ? networkCode(cause, depth + 1) : undefined;
}
