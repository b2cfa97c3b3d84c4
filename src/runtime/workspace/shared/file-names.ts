/** A workspace's texts by name: `patchbay.yaml`, `servers/<id>.yaml`, `imports/<id>.yaml`, and `.env: <NAME>` for each secret. */
export type Files = Map<string, string>;

export const SETTINGS = 'patchbay.yaml';
export const SERVERS = 'servers/';
export const IMPORTS = 'imports/';
export const SECRETS = '.env: ';

export const serverOf = (name: string): string | undefined => /^servers\/(.+)\.yaml$/.exec(name)?.[1];

export const importFileName = (id: string): string => `${IMPORTS}${id}.yaml`;

export const importOf = (name: string): string | undefined => /^imports\/(.+)\.yaml$/.exec(name)?.[1];

export const secretOf = (name: string): string | undefined =>
  name.startsWith(SECRETS) ? name.slice(SECRETS.length) : undefined;

/** The entries of one kind, by their own names. */
export function pick<Value>(
  files: Map<string, Value>,
  nameOf: (name: string) => string | undefined,
): Map<string, Value> {
  const picked = new Map<string, Value>();
  for (const [name, value] of files) {
    const own = nameOf(name);
    if (own !== undefined) picked.set(own, value);
  }
  return picked;
}

/** These say how to reach the shared database, so they cannot come from it. */
export const isLocalVariable = (name: string): boolean =>
  name === 'PATCHBAY_DATABASE_URL' || name === 'PATCHBAY_SECRET' || name === 'PATCHBAY_PREVIOUS_SECRET';
