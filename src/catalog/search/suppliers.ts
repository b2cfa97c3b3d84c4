import { wordsOf } from '../../base/text/words.ts';
import { nounsOf } from './profile.ts';
import type { Profiled, SearchableTool } from './tool-index.ts';

/** The last word of an argument that a model cannot know without looking it up. */
const ID_WORDS = new Set('id ids sid uid uuid guid gid index number sha slug'.split(' '));

const shapeOf = (path = ''): string => path.replace(/\$\{\{.*?\}\}/g, '{}').replace(/\/$|\.json$/, '');

/** For each id that a tool requires: the tool that lists what its address is under, or else one that lists such things. */
export function suppliersOf<Tool extends SearchableTool>(
  tool: Tool,
  all: readonly Profiled<Tool>[],
  accept: (tool: Tool) => boolean,
): Map<string, string> {
  const own = all.find((one) => one.tool === tool)?.profile;
  const suppliers = new Map<string, string>();
  for (const argument of own?.required ?? []) {
    const words = wordsOf(argument);
    if (!ID_WORDS.has(words.at(-1) ?? '')) continue;
    const listers = all.filter(
      (other) =>
        other.tool !== tool &&
        (other.profile.action === 'list' || other.profile.action === 'search') &&
        accept(other.tool),
    );
    const path = tool.route?.path ?? '';
    const place = [...path.matchAll(/\$\{\{.*?\}\}/g)].find(([text]) => text.split(/[^\w-]+/).includes(argument));
    const parent = place && shapeOf(path.slice(0, place.index));
    const [noun] = [
      ...nounsOf(words.slice(0, -1)).slice(-1),
      ...nounsOf(wordsOf(parent?.split('/').at(-1) ?? '')).slice(-1),
      ...[...(own?.target ?? [])].slice(-1),
    ];
    const supplier =
      listers.find(
        (other) => parent && other.tool.route?.method === 'GET' && shapeOf(other.tool.route.path) === parent,
      ) ??
      listers
        .filter(({ profile }) => noun && profile.target.has(noun) && !profile.deprecated)
        .filter(({ profile }) =>
          profile.required.every(
            (needed) => needed !== argument && (own?.required.includes(needed) || profile.action === 'search'),
          ),
        )
        .sort((a, b) => a.profile.name.size - b.profile.name.size)[0];
    if (supplier) suppliers.set(argument, supplier.tool.name);
  }
  return suppliers;
}
