import { CUT_REPLY } from '../../models/request-reply.ts';
import type { Shortfall } from './types.ts';

export const roundsUsed = (rounds: number): string =>
  `The model used all ${rounds} rounds of tool calls. To allow more, raise chat.rounds in patchbay.yaml.`;

/** A turn's `notice`. */
export function describeShortfall({ cut, rounds, refusedTools }: Shortfall): string {
  const refused = refusedTools && `The model's API refuses the definition of ${refusedTools.join(', ')}`;
  return [cut && CUT_REPLY, rounds && roundsUsed(rounds), refused && `${refused}, so the model had to do without.`]
    .filter(Boolean)
    .join(' ');
}
