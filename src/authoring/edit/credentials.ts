// Shared with the browser, so it uses nothing of Node.js.
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import type { Holds, Written, WrittenRules } from '../../workflow/written.ts';

/** A secret that a server file spells out. */
export interface Credential {
  path: Path;
  /** The part of the setting's text that is secret. */
  secret: string;
  /** The step that sends it. A step cannot read `env`, so the credential has to move to a connection. */
  step?: Path;
}

/** What stands for a credential in a text that is shown to someone who may not see it. */
export const HIDDEN = '[secret]';

const SECRET_NAME =
  /((api|app|access|secret|private|auth|license|subscription|functions|master)[-_]?key|token|secret|(^|[^a-z])(pass|pwd|pat|auth)|passw(or)?d|authorization|bearer|credentials?)$/i;
/** These name a place in a list or one request, and open nothing. */
const HARMLESS_NAME = /(page|next|continuation|sync|cursor|idempotency|client[-_]?request)[-_]?(token|key)$/i;
/** These hold a secret only when the value looks like one. */
const DOUBTFUL_NAME = /(key|appid|sig|signature|session|sessionid|sid)$/i;
const IDENTIFIER_NAME = /(id|match|version|hash|digest|md5|sha\d*|traceparent|tenant|account|project|organization)$/i;
const TOKEN_PREFIX =
  /^((sk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|ntn|hf|tvly|pb)[-_][\w-]{16,}|eyJ[\w-]{8,}\.[\w-]+\.)/;
/** A switch, or the file that holds the secret. */
const HARMLESS_VALUE = /^(true|false|yes|no|on|off|none|[01])$|^(\.{0,2}\/|~\/|[A-Z]:\\).*\.[a-z\d]{2,5}$/i;
const SCHEME = /^(?:Bearer|Basic|Token|Bot|ApiKey)(?: +|$)/i;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/@\s:]*:([^/\s]+)@/i;
const EXPRESSIONS = /\$\{\{.*?\}\}(?!\})/gs;

const looksRandom = (text: string): boolean =>
  /^[\w+=./-]+$/.test(text) &&
  (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text) ||
    text.split(/[-_./]/).some((run) => run.length >= 16 && /\d/.test(run) && /[a-z]/i.test(run)));

/** `Bearer ` and the token apart. The scheme stays in the file, so that the token alone is masked wherever it turns up. */
export function splitScheme(value: string): [scheme: string, token: string] {
  const scheme = SCHEME.exec(value)?.[0] ?? '';
  return [scheme, value.slice(scheme.length)];
}

type Place = 'header' | 'parameter';

function secretIn(name: string, value: unknown, place: Place): string | undefined {
  if (value === null || typeof value === 'boolean' || Array.isArray(value) || isPlainObject(value)) return undefined;
  const text = String(value ?? '').trim();
  if (text.includes('${{')) return secretInUrl(text);
  if (/^cookie$/i.test(name)) return secretAmong(text.split(/; */), 'header');
  const [scheme, token] = splitScheme(text);
  if (token === '' || HARMLESS_NAME.test(name) || HARMLESS_VALUE.test(token)) return undefined;
  const mayBeRandom = DOUBTFUL_NAME.test(name) || (place === 'header' && !IDENTIFIER_NAME.test(name));
  const isSecret =
    SECRET_NAME.test(name) ||
    token === HIDDEN ||
    TOKEN_PREFIX.test(token) ||
    (place === 'header' && scheme !== '' && !token.includes(' ')) ||
    (mayBeRandom && looksRandom(token));
  return isSecret ? token : secretInUrl(text);
}

function secretAmong(pairs: string[], place: Place): string | undefined {
  const found = pairs
    .map((pair) => /^([^=]+)=([^\0]+)$/.exec(pair))
    .map((pair) => pair && secretIn(pair[1] ?? '', pair[2], place));
  return found.find(Boolean) ?? undefined;
}

function secretInUrl(url: unknown): string | undefined {
  if (typeof url !== 'string') return undefined;
  const written = url.replace(EXPRESSIONS, '\0');
  const password = URL_PASSWORD.exec(written)?.[1];
  if (password && !password.includes('\0')) return password;
  const query = /^[^\s?]*\?([^#]*)/.exec(written)?.[1];
  return query ? secretAmong(query.split('&'), 'parameter') : undefined;
}

const entriesOf = (value: unknown): [string, unknown][] =>
  isPlainObject(value) || Array.isArray(value) ? Object.entries(value) : [];

const childPath = (parent: unknown, path: Path, key: string): Path => [
  ...path,
  Array.isArray(parent) ? Number(key) : key,
];

/** Every setting, at any depth. `name` is its place among the settings of its kind. */
function* inSettings(
  settings: unknown,
  path: Path,
  rules?: WrittenRules,
  name = '',
  around?: Holds,
): Generator<Credential> {
  for (const [key, value] of entriesOf(settings)) {
    const place = childPath(settings, path, key);
    const inner = Array.isArray(settings) ? name : name ? `${name}.${key}` : key;
    const described =
      rules?.credentials && Object.hasOwn(rules.credentials, inner) ? rules.credentials[inner] : undefined;
    const holds = described ?? around;
    if (holds === 'none') continue;
    if (isPlainObject(value) || Array.isArray(value))
      yield* inSettings(value, place, rules, inner, holds ?? (key === 'headers' ? key : undefined));
    else {
      const isSecret = holds === 'secret' || (key === 'key' && /^-----BEGIN/.test(String(value)));
      const secret = secretIn(isSecret ? 'secret' : key, value, holds === 'headers' ? 'header' : 'parameter');
      if (secret) yield { path: place, secret };
    }
  }
}

const kindOf = (entry: unknown, kinds: Written[keyof Written]): string | undefined =>
  isPlainObject(entry) ? Object.keys(entry).find((key) => Object.hasOwn(kinds, key)) : undefined;

function* inSteps(value: unknown, path: Path, written: Written): Generator<Credential> {
  const kind = typeof path.at(-1) === 'number' ? kindOf(value, written.steps) : undefined;
  if (kind) {
    for (const found of inSettings((value as PlainObject)[kind], [...path, kind], written.steps[kind]))
      yield { ...found, step: path };
  } else for (const [key, inner] of entriesOf(value)) yield* inSteps(inner, childPath(value, path, key), written);
}

/** The credentials that a file's connections, service, triggers and steps spell out. */
export function findCredentials(data: unknown, written: Written): Credential[] {
  return entriesOf(data).flatMap(([key, value]) => {
    if (key === 'service' || key === 'triggers') return [...inSettings(value, [key])];
    if (key !== 'connections') return [...inSteps(value, [key], written)];
    return entriesOf(value).flatMap(([name, entry]) => [
      ...inSettings(entry, [key, name], written.connections[kindOf(entry, written.connections) ?? '']),
    ]);
  });
}
