import { looksRandom, namesSecret } from './secret-signs.ts';
import { hasReference } from './variables.ts';

/** Stores a secret under a name made from `label`, and gives the reference that takes its place. */
export type Store = (label: string, value: string) => string;

const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const PLAIN_VALUE = /^([a-z][a-z/_-]{0,19}|[A-Z]{1,8}|[\d.]{0,15}|([.~]{0,2}[\\/]|[a-zA-Z]:[\\/]).*)$/;

function hideWhole(label: string, value: string, store: Store): string {
  const scheme = /^(Bearer|Basic|Token) +/i.exec(value)?.[0] ?? '';
  const secret = value.slice(scheme.length);
  return secret === '' || hasReference(secret) ? value : scheme + store(label, secret);
}

/** Each part is stored as it was written, so that it is still encoded when it is put back. */
export function hideInUrl(url: string, store: Store): string {
  const [, scheme = '', login, host = '', path = '', rest = ''] =
    /^([^/]*\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/s.exec(url) ?? [];
  const credentials = login?.replace(/^((?:\$\{[^}]*\}|[^:])*:)?(.*)$/s, (whole, user, secret) =>
    user || looksRandom(secret) ? (user ?? '') + hideWhole('password', secret, store) : whole,
  );
  const segments = path.split('/').map((segment) => (looksRandom(segment) ? store('token', segment) : segment));
  const query = `${segments.join('/')}${rest}`.replace(/([?&#;])([^=&;]+)=([^&#;]*)/g, (whole, mark, name, value) =>
    namesSecret(name) || looksRandom(value) || /^(code|config)$/.test(name)
      ? `${mark}${name}=${hideWhole(name, value, store)}`
      : whole,
  );
  return `${scheme}${credentials === undefined ? '' : `${credentials}@`}${host}${query}`;
}

/** An environment variable or a header. Secrets go by any name there, so only a plainly harmless value stays. */
export function hideInSetting(name: string, value: string, store: Store): string {
  if (/^(true|false)$/i.test(value)) return value;
  if (namesSecret(name)) return hideWhole(name, value, store);
  if (URL_START.test(value) && !/[\s;]/.test(value)) return hideInUrl(value, store);
  return PLAIN_VALUE.test(value) ? value : hideWhole(name, value, store);
}

function hideInArgument(argument: string, before: string, store: Store): string {
  if (/^--?[\w-]+$/.test(before) && namesSecret(before) && !argument.startsWith('-')) {
    return hideWhole(before, argument, store);
  }
  if (URL_START.test(argument) && !/[\s;]/.test(argument)) return hideInUrl(argument, store);
  if (looksRandom(argument) && !/=./.test(argument.replace(/=+$/, ''))) return store('token', argument);
  // `--flag=value`, `NAME=value` and `Header: value`
  const [, name, mark, value] = /^([\w.-]+)(=|:(?!\/\/) ?)(.+)$/s.exec(argument) ?? [];
  if (name && value && !value.includes(';')) {
    if (/^(-e|--env|-H|--header)$/.test(before)) return name + mark + hideInSetting(name, value, store);
    return name + mark + (namesSecret(name) ? hideWhole(name, value, store) : hideInArgument(value, '', store));
  }
  // JSON, a connection string or a shell line, with a secret somewhere in it
  const words = argument.split(/[\s"';,{}]+/);
  const holdsSecret = words.some(
    (word, at) =>
      looksRandom(word) ||
      /:\/\/[^/]*:[^/]*@/.test(word) ||
      (namesSecret(word.split(/[=:]/)[0] ?? '') && /^-|[=:]/.test(word + (words[at + 1]?.[0] ?? ''))),
  );
  return words.length > 1 && holdsSecret ? hideWhole(before || 'argument', argument, store) : argument;
}

export function hideInArguments(args: string[], store: Store): string[] {
  return args.map((argument, at) => hideInArgument(argument, args[at - 1] ?? '', store));
}
