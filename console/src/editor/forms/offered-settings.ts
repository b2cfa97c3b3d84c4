import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Display } from '../../../../src/workflow/display.ts';
import { asText } from './schema-shapes.ts';

/** The settings that a kind wants shown though they are unset, given the ones that are set. */
export const offeredSettings = ({ offer }: Display, settings: PlainObject): string[] | undefined =>
  offer?.flatMap((entry) => {
    if (typeof entry === 'string') return entry;
    const { key, when = {}, unless = [] } = entry;
    const applies = Object.entries(when).every(([other, pattern]) => new RegExp(pattern).test(asText(settings[other])));
    return applies && !unless.some((other) => settings[other] !== undefined && settings[other] !== '') ? key : [];
  });
