import type { Limits } from '../../base/limits.ts';
import type { Path, Report } from '../../base/source-place.ts';

/** What expressions can name: `args`, `steps`, `request`, `caller` and loop variables, or `env` alone. */
export type Scope = Record<string, unknown> & { [RUN]?: { readonly sensitive: SensitiveData | undefined } };

/** What a run must keep out of its record. */
export interface SensitiveData {
  /** Notes the values of the sensitive fields in it. */
  learn(value: unknown): void;
  learnDerived(input: unknown, output: unknown, source?: string): void;
}

/** The run that a scope belongs to, under a key that no expression can name. */
export const RUN = Symbol('run');

/** Evaluation is synchronous. Values in the scope are never changed, and never evaluated. */
export type Evaluate<T = unknown> = (scope: Scope) => T;

/** Where in a file a template stands. */
export interface TemplateSite {
  path: Path;
  /** The top-level names in scope. Any other that is not a JavaScript built-in is a load error. */
  names: ReadonlySet<string>;
  limits: Limits;
  report: Report;
  /** A payload that is only passed on is given as the `JsonText` that it is. */
  keepsText?: boolean;
  /**
   * Told of each `name.member` that the source spells out, such as `steps.orders` or `env.KEY`.
   * `optional` is true when a `??` supplies a value in its place.
   */
  onReference(name: string, member: string, path: Path, optional: boolean): void;
  /** Told when evaluation needs `loadSandbox` to have finished. */
  onSandboxNeeded(): void;
}

/** A piece of a text template: the author's own text, or an expression whose value has become text. */
export type TextPart = string | { source: string; evaluate: Evaluate<string> };
