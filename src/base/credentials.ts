import { unescape as percentDecode } from 'node:querystring';

const CREDENTIAL =
  /(^| )(pass|pwd|pw|pat|pin|auth|authorization|bearer|jwt|cookie|session( id)?|signature|sig|appid|\w*(token|secret|password|passwd|passphrase|credentials?)|(api|app|access|private)?key)$/;
const OTHER_KEY = /(sort|order|group|primary|foreign|partition|cache|public|idempotency) key$/;
const SETTING = new RegExp(
  `\\b(${[
    'id name user username email owner org organization team tenant project repo channel bucket database db schema table',
    'host hostname domain port region zone cluster namespace stage env environment version model mode level option',
    'dir folder path file home prefix tz timezone lang language locale type format accept agent',
  ]
    .join(' ')
    .replaceAll(' ', '|')})s?$`,
);
const WORD_OR_NUMBER = /^(\p{Lu}?[^\p{Lu}\d]{1,13}|\p{Lu}{1,13}|\d{1,5}|.{0,4})$/u;
const FILE_PATH = /^(~|\.{0,2}|[A-Za-z]:)[\\/]/;
const ADDRESS = /^[a-z][a-z\d+.:-]*:\/\/(?:([^/?#]*)@)?[^/?#]*([^?#]*)\??([^#]*)/i;
const SCHEME = /^(bearer|basic|token|bot)(\s+|$)/i;

/** `X-Api-Key`, `API_KEY_2` and `apiKey` all end in `api key`. */
const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z]+/g, ' ')
    .trim();

/** The last word decides, so `TOKEN_URL` and `MAX_TOKENS` name no credential. */
export function namesCredential(name: string): boolean {
  const words = wordsOf(name);
  return CREDENTIAL.test(words) && !OTHER_KEY.test(words);
}

/** Words and short numbers, such as `production` or `us-east-1`, which may stand in anybody's data. */
export function isOrdinaryText(value: string): boolean {
  return value.split(/[\s._/:,@+-]+/).every((part) => WORD_OR_NUMBER.test(part));
}

/**
 * The parts of a setting that are secret. `names` are its key and its variable. With `suspect`, as for all that comes
 * from the environment, it is a secret unless it is plainly something else.
 */
export function credentialsIn(value: string, names: string[], suspect: boolean): string[] {
  const text = value.trim().replace(SCHEME, '');
  const address = ADDRESS.exec(text);
  if (address) return credentialsInAddress(address, suspect);
  const isSetting = (): boolean =>
    names.some((name) => SETTING.test(wordsOf(name))) ||
    FILE_PATH.test(text) ||
    (isOrdinaryText(text) && (text.match(/\p{L}{4,}/gu)?.length ?? 0) <= 1 && !/secret|token|pass|key/i.test(text));
  if (!names.some(namesCredential) && (!suspect || isSetting())) return [];
  // A service's log is masked a line at a time.
  const lines = text.split(/\r?\n/).filter((line) => !isOrdinaryText(line));
  return [...new Set([text, ...lines])];
}

function credentialsInAddress([, user = '', path = '', query]: RegExpExecArray, suspect: boolean): string[] {
  const [name = '', ...rest] = user.split(':');
  const password = rest.join(':');
  // A database's password may be a word, such as `postgres`, that only its place in the address shows to be one.
  const signIn = password && isOrdinaryText(password) ? [`${user}@`] : [percentDecode(password)];
  if (!password && !isOrdinaryText(name)) signIn.push(percentDecode(name));
  const parameters = [...new URLSearchParams(query)].flatMap(([key, inner]) => credentialsIn(inner, [key], false));
  // A webhook's address has its token in the path.
  const tokens = suspect ? path.split('/').filter((part) => part.length >= 16 && !isOrdinaryText(part)) : [];
  return [...signIn, ...parameters, ...tokens].filter(Boolean);
}
