import type { Credential } from '../../../../src/authoring/edit/credentials.ts';
import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { parentOf, valueAt } from '../../../../src/base/value-paths.ts';
import type { Forms } from '../../../../src/serve/api/editor/form-schema.ts';
import type { Written } from '../../../../src/workflow/written.ts';
import { asMap, asText, freeName } from '../forms/schema-shapes.ts';
import { allSteps, outlineOf, SECTIONS } from './outline.ts';

/** The host must be written out: a credential may not follow an address that a caller chooses. */
const FIXED_ORIGIN = /^https?:\/\/[^/?#@$]+(?=[/?#]|$)/;

/** The step that sends a credential, if its kind lets a connection send that in its place. */
function senderOf(data: PlainObject, { path, step }: Credential, { steps }: Written) {
  const [kind = '', map = '', ...rest] = path.slice(step?.length).map(String);
  const movable = step && steps[kind]?.movable;
  if (!movable?.maps.includes(map) || rest.length !== 1) return undefined;
  const request = asMap(valueAt(data, path.slice(0, -2)));
  const origin = FIXED_ORIGIN.exec(asText(request[movable.address]))?.[0];
  const connection =
    valueAt(data, ['connections', asText(request.connection)]) ?? (origin && { [movable.connectionKey]: origin });
  return connection ? { kind, request, connection } : undefined;
}

/** Whether `moveCredential` knows a place for it. */
export const isMovable = (data: PlainObject, credential: Credential, written: Written): boolean =>
  !credential.step || !!senderOf(data, credential, written);

/** Puts a variable in a credential's place. A step cannot read `env`, so its credential goes to a connection. */
export function moveCredential(data: PlainObject, forms: Forms, credential: Credential, variable: string): Edit[] {
  const { path, secret } = credential;
  const written = String(valueAt(data, path));
  // A password in an address comes before the @, and the same text may be the user's name or the database's.
  const at = written.includes(`:${secret}@`) ? written.indexOf(`:${secret}@`) + 1 : written.lastIndexOf(secret);
  const value = `${written.slice(0, at)}\${{ env.${variable} }}${written.slice(at + secret.length)}`;
  const sender = senderOf(data, credential, forms.written);
  if (!sender) return [{ op: 'set', path, value }];

  const setting = path.slice(-2);
  const { kind, request, connection } = sender;
  const users = allSteps(outlineOf(data, forms).flatMap(({ steps }) => steps))
    .map((other) => [...other.path, kind])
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
  return [
    { op: 'set', path: ['connections'], value: { ...asMap(data.connections), [name]: connection }, before: SECTIONS },
    { op: 'set', path: ['connections', name, ...setting], value },
    ...(senders.length > 0 ? senders : [path.slice(0, -2)]).flatMap((user): Edit[] => [
      { op: 'set', path: [...user, 'connection'], value: name, before: Object.keys(request) },
      remove(user),
    ]),
  ];
}
