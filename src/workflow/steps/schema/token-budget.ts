import { estimateTokens } from '../../../base/token-estimate.ts';

/** Low enough that a real tokenizer stays under 8,000. */
export const TOKEN_BUDGET = 6500;

/** The first texts that fit together, and always at least one. */
export function fitting(texts: string[], budget: number): string[] {
  let left = budget;
  const end = texts.findIndex((text) => {
    left -= estimateTokens(text) + 1;
    return left < 0;
  });
  return end < 0 ? texts : texts.slice(0, Math.max(1, end));
}
