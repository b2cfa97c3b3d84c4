// PLACEHOLDER: signatures only.
import type { Limits } from '../base/limits.ts';
import type { Evaluate, TemplateSite, TextPart } from './types.ts';

/** Any YAML value. One whole expression keeps its type; an absent one gives `undefined` and is left out of objects. */
export declare function compileValue(raw: unknown, site: TemplateSite): Evaluate;
/** Always text. An absent value is an error that names the expression. */
export declare function compileText(raw: string, site: TemplateSite): Evaluate<string>;
/** Text in pieces, for a caller that encodes the expressions' values but not the author's text. */
export declare function compileParts(raw: string, site: TemplateSite): TextPart[];
/** An `if` or `when`: exactly one expression. */
export declare function compileCondition(raw: unknown, site: TemplateSite): Evaluate<boolean>;
export declare function hasExpression(raw: unknown): boolean;
/** Writes text so that a template gives it back unchanged. */
export declare function escapeTemplate(text: string): string;
/** Must have finished before evaluating a template whose site was told `onSandboxNeeded`. */
export declare function loadSandbox(limits: Limits): Promise<void>;
