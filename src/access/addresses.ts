// To OAuth each MCP address is a resource of its own, and a token is good at one.

/** The one scope of the built-in authorization server. What a caller may use follows from who they are. */
export const OWN_SCOPE = 'mcp';
export const METADATA_PATH = '/.well-known/oauth-protected-resource';

const MCP_PATH = /^(\/s\/[a-z0-9-]{1,24})?\/mcp$/;

/** `id` is `undefined` for the address of all servers. */
export const mcpPath = (id: string | undefined): string => (id === undefined ? '/mcp' : `/s/${id}/mcp`);

/** Where Patchbay is reached. Both fields may change while it runs. */
export interface Site {
  readonly baseUrl: string;
  readonly env: { readonly PATCHBAY_PUBLIC_URL?: string };
}

/** With no public address, people reach this machine by any of its names. */
function ownBases({ env, baseUrl }: Site): string[] {
  if (env.PATCHBAY_PUBLIC_URL) return [baseUrl];
  return [baseUrl, ...['//127.0.0.1', '//[::1]'].map((name) => baseUrl.replace('//localhost', name))];
}

/** Clients compare a resource with the address that they were given, so it is spelled as the request spells it. */
export const baseFor = (site: Site, host: string | undefined): string =>
  ownBases(site).find((base) => base === `http://${host}`) ?? site.baseUrl;

/** The path of the MCP address that a resource or an audience names, if it is one of ours. */
export function pathOfResource(site: Site, resource: string): string | undefined {
  const base = ownBases(site).find((candidate) => resource.startsWith(`${candidate}/`));
  const path = base && resource.slice(base.length).replace(/\/$/, '');
  return path && MCP_PATH.test(path) ? path : undefined;
}
