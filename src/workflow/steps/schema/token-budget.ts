/** Low enough that a real tokenizer stays under 8,000. */
export const TOKEN_BUDGET = 6500;

/** Errs high for ordinary names, and is near the truth for codes and Chinese. */
export const estimateTokens = (text: string): number => text.match(/[A-Z]?[a-z]{1,4}|\d{1,3}|\S|\n/g)?.length ?? 0;

/** The first texts that fit together, and always at least one. */
export function fitting(texts: string[], budget: number): string[] {
  let left = budget;
  const end = texts.findIndex((text) => {
    left -= estimateTokens(text) + 1;
    return left < 0;
  });
  return end < 0 ? texts : texts.slice(0, Math.max(1, end));
}
