// Shared with the browser, so it imports nothing.

/**
 * Where in a setting a credential may be written. In `headers` any random text is taken for one. A `secret` is one
 * whatever it looks like, and `none` never is.
 */
export type Holds = 'headers' | 'secret' | 'none';

/** What a step or connection kind says of its settings as a file spells them, before the file has loaded. */
export interface WrittenRules {
  /** By setting, with dots for depth, such as `auth.pin`. In any other, a credential is known by its name or its shape. */
  credentials?: Readonly<Record<string, Holds>>;
  /** A step's maps whose values are sent as text, so that `1.10` keeps its spelling. */
  textMaps?: readonly string[];
  /** A step's maps that its connection can send in its place, and the setting that has its address if it has none. */
  movable?: { maps: readonly string[]; address: string; connectionKey: string };
}

/** The rules of every connection kind, and of every step kind whose settings leave the run. */
export interface Written {
  steps: Readonly<Record<string, WrittenRules | undefined>>;
  connections: Readonly<Record<string, WrittenRules | undefined>>;
}
