import { distance } from 'fastest-levenshtein';
import type { Spelling } from './spelling.ts';
import type { SurveyedTable } from './survey.ts';

const MOST_OFFERED = 3;
const MOST_LISTED = 30;

const bare = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[_\s]/g, '');

/** Those that differ by a few letters, or of which one name is a part of the other, nearest first. */
export function nearest<Thing extends { name: string }>(wrong: string, things: Thing[]): Thing[] {
  const typed = bare(wrong);
  const scored = things.map((thing) => {
    const name = bare(thing.name);
    const edits = distance(typed, name);
    const isPart = Math.min(name.length, typed.length) >= 2 && (name.includes(typed) || typed.includes(name));
    return { thing, edits, isNear: isPart || edits <= Math.max(2, typed.length / 3) };
  });
  const near = scored.filter(({ isNear }) => isNear).sort((a, b) => a.edits - b.edits);
  const same = near.filter(({ edits }) => edits === 0);
  return (same.length > 0 ? same : near).slice(0, MOST_OFFERED).map(({ thing }) => thing);
}

export function suggestTables(wrong: string, tables: SurveyedTable[], spelling: Spelling): string {
  const near = nearest(wrong, tables);
  if (near.length > 0) return `Did you mean ${near.map(spelling.table).join(' or ')}?`;
  const names = tables.slice(0, MOST_LISTED).map(spelling.table);
  return `The tables are: ${names.join(', ')}${tables.length > names.length ? ', …' : '.'}`;
}
