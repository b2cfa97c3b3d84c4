/** A token for four ASCII characters, or for one of any other script. */
export function estimateTokens(text: string): number {
  const others = Buffer.byteLength(text) === text.length ? 0 : text.replace(/\p{ASCII}+/gu, '').length;
  return (text.length - others) / 4 + others;
}

/** Every model counts differently, so two figures are all that an estimate can claim. */
export const roughly = (tokens: number): number => Math.round(Number(tokens.toPrecision(2)));
