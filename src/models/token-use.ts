export interface TokenUse {
  inputTokens: number;
  outputTokens: number;
  /** The part of the input that the provider had cached. */
  cachedTokens: number;
  /** The part of the output that was reasoning. */
  reasoningTokens: number;
}

export const NO_TOKENS: TokenUse = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, reasoningTokens: 0 };

export function addTokens(a: TokenUse, b: TokenUse): TokenUse {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
  };
}
