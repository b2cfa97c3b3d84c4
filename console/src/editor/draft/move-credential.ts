import type { Credential } from '../../../../src/authoring/edit/credentials.ts';
import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import type { PlainObject } from '../../../../src/base/plain-object.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { parentOf, valueAt } from '../../../../src/base/value-paths.ts';
import { asMap, asText, freeName } from '../forms/schema-shapes.ts';
import { allSteps, type Flow, SECTIONS } from './outline.ts';

/** The host must be written out: a credential may not follow an address that a caller chooses. */
const FIXED_ORIGIN = /^https?:\/\/[^/?#@$]+(?=[/?#]|$)/;

/** Whether `moveCredential` knows a place for it. */
export function isMovable(data: PlainObject, { path, step }: Credential): boolean {
  if (!step) return true;
  const { connection, url } = asMap(valueAt(data, [...step, 'http']));
  const hasAddress = valueAt(data, ['connections', asText(connection)]) !== undefined || FIXED_ORIGIN.test(asText(url));
  return hasAddress && ['headers', 'query'].includes(String(path.at(-2)));
}

/** Puts a variable in a credential's place. A step cannot read `env`, so its credential goes to a connection. */
export function moveCredential(data: PlainObject, flows: Flow[], credential: Credential, variable: string): Edit[] {
  const { path, secret, step } = credential;
  const written = String(valueAt(data, path));
  // A password in an address comes before the @, and the same text may be the user's name or the database's.
  const at = written.includes(`:${secret}@`) ? written.indexOf(`:${secret}@`) + 1 : written.lastIndexOf(secret);
  const value = `${written.slice(0, at)}\${{ env.${variable} }}${written.slice(at + secret.length)}`;
  if (!step) return [{ op: 'set', path, value }];

  const setting = path.slice(-2);
  const request = asMap(valueAt(data, [...step, 'http']));
  const users = allSteps(flows.flatMap(({ steps }) => steps))
    .map((other) => [...other.path, 'http'])
    .filter((other) => request.connection && valueAt(data, [...other, 'connection']) === request.connection);
  const senders = users.filter((user) => valueAt(data, [...user, ...setting]) === valueAt(data, path));
  const remove = (user: Path): Edit => {
    const entry = [...user, ...setting];
    return {
      op: 'remove',
      path: Object.keys(asMap(valueAt(data, parentOf(entry)))).length > 1 ? entry : parentOf(entry),
    };
  };
  const current = ['connections', asText(request.connection)];
  if (users.length > 0 && senders.length === users.length)
    return [{ op: 'set', path: [...current, ...setting], value }, ...senders.map(remove)];

  // Steps that never sent the credential must not start to, so those that did get a connection of their own.
  const name = freeName(asText(request.connection) || 'api', Object.keys(asMap(data.connections)));
  const settings = valueAt(data, current) ?? { http: FIXED_ORIGIN.exec(asText(request.url))?.[0] };
  return [
    { op: 'set', path: ['connections'], value: { ...asMap(data.connections), [name]: settings }, before: SECTIONS },
    { op: 'set', path: ['connections', name, ...setting], value },
    ...(senders.length > 0 ? senders : [[...step, 'http']]).flatMap((user): Edit[] => [
      { op: 'set', path: [...user, 'connection'], value: name, before: Object.keys(request) },
      remove(user),
    ]),
  ];
}
