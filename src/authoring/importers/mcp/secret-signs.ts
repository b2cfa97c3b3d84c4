// The console imports this file too, so it uses nothing of Node.js.

const SECRET_NAME =
  /(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization)?|bearer|credentials?|cookie|signature|(^|[^a-z])(sig|pat|dsn))s?([^a-z]|$)/i;
/** A name such as `--key-file` or `TOKEN_URL` only says where or how. */
const ABOUT_A_SECRET = /(file|path|dir|url|uri|type|mode|method|header)$|^-*no-|(max|num)[-_]?tokens/i;
const TOKEN_PREFIX = /^(sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|ntn|hf|tvly)[-_][\w-]{8,}$/;

export const namesSecret = (name: string): boolean => SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);

export function looksRandom(text: string): boolean {
  if (TOKEN_PREFIX.test(text) || /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text)) return true;
  if (!/^[\w+=.-][\w+=./-]*$/.test(text) || /^\.|\.[a-z]{1,4}$/.test(text)) return false;
  return text.split(/[-_./]/).some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run));
}
