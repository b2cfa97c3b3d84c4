/** Who is calling, as verified by a key, a token or the command line. Steps see it as `caller`. */
export interface Caller {
  /** Stable and unique across kinds of credential, such as `key:ab12` or `anonymous`. */
  id: string;
  name?: string;
  email?: string;
  groups?: string[];
  scopes: string[];
  claims: Record<string, unknown>;
}
