import type { z } from 'zod';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import type { Embedder } from '../../base/text/meaning.ts';
import type { AllowRule } from '../definition/rule-schema.ts';
import type { Display } from '../display.ts';
import type { WrittenRules } from '../written.ts';
import type { ConnectionHealth } from './connection-health.ts';
import type { PersonalTarget } from './personal.ts';

/** What steps get from each type of connection. A kind's folder adds its own with `declare module`. */
// biome-ignore lint/suspicious/noEmptyInterface: a type alias could not be added to
export interface ConnectionTypes {}

export type ClientOf<Type extends string> = Type extends keyof ConnectionTypes ? ConnectionTypes[Type] : OpenConnection;

/** An open connection. Opening is cheap: drivers load and sockets connect on first use. */
export interface OpenConnection {
  /** Set when each caller uses it with a credential of their own. */
  readonly personal?: PersonalTarget;
  /** Reaches the other side without changing anything. Gives a sentence on what it found, or throws. */
  test(): Promise<string>;
  close(): Promise<void>;
}

export interface ConnectionSurroundings {
  /** The connection's name in its file, for messages. */
  name: string;
  /** Relative paths start here. */
  workspaceDir: string;
  limits: Limits;
  /** The `embeddings` model as it is set now, if it is. */
  embedder?(): Embedder | undefined;
  /** Has a credential masked in whatever leaves Patchbay. A `passing` one is soon replaced. */
  addSecret(value: string, options?: { passing?: boolean }): void;
}

/** What `editors` in patchbay.yaml allows, for a kind to judge its settings by. */
export interface EditorLimits {
  readonly limits: Limits;
  /** Whether this is a URL whose host is one of `editors.hosts`. */
  isListedHost(address: unknown): boolean;
}

/** Whether `wide` admits every caller whom `narrow` does. */
export type RuleComparison = (wide: AllowRule, narrow: AllowRule) => boolean;

/** One kind of entry under `connections`, told apart by its key. */
export interface ConnectionKind<Type extends string = string, Settings = unknown>
  extends Pick<WrittenRules, 'credentials'> {
  key: string;
  /** What steps ask for. Kinds that serve the same steps share one. */
  type: Type;
  summary: string;
  /** The whole entry. It checks the file as written, and again once the expressions in it are evaluated. */
  settings: z.ZodType<Settings>;
  display?: Display;
  /** What the editor names a new one. By default its key. */
  suggestedName?: string;
  /** Testing it costs nothing, so `patchbay status` does. A request to an API may cost money. */
  freeToTest?: boolean;
  /** By default only an admin may write one. An editor's has no expression, has only these `settings`, and is allowed. */
  editors?: { settings: readonly string[]; allows(entry: PlainObject, editors: EditorLimits): boolean };
  /** Why a step with these settings needs an admin even on a shared connection: the end of a sentence after "it". */
  stepNeedsAdmin?(step: PlainObject, entry: PlainObject): string | undefined;
  /** The same, where that depends on what is behind the connection. */
  stepReachesSecrets?(step: PlainObject, connection: Connection<Type>): Promise<string | undefined>;
  /** What a change to the entry, as written, lets callers reach: each a setting, and a sentence's end after the name. */
  widenings?(
    before: PlainObject,
    after: PlainObject,
    admitsAllOf: RuleComparison,
  ): Iterable<[setting: string, what: string]>;
  /** Whether the entry, as written, has each caller use a credential of their own. */
  isPersonal?(entry: PlainObject): boolean;
  open(settings: Settings, surroundings: ConnectionSurroundings): ClientOf<Type>;
}

/** A file's named connection. */
export interface Connection<Type extends string = string> {
  readonly name: string;
  readonly kind: ConnectionKind<Type>;
  readonly health: ConnectionHealth;
  readonly isPersonal: boolean;
  /** Opens it on first use. Throws `missing_env` when a variable that it needs is unset. */
  get(): ClientOf<Type>;
}
