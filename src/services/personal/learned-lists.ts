import type { Prompt as PromptListing, Tool as ToolListing } from '@modelcontextprotocol/server';
import type { Caller } from '../../base/caller.ts';
import type { Provider } from '../../workflow/tools/provider.ts';

interface Listed<Listing> {
  key: string;
  listing: Listing;
}

/** What one instance of a personal service offers. Resources are never among it: they are listed afresh. */
export interface Listings {
  tools?: Listed<ToolListing>[];
  prompts?: Listed<PromptListing>[];
  instructions?: string;
  hasResources?: boolean;
}

/** One wording of a tool or a prompt, with the ids of the callers whose own instances gave exactly that. */
type Variant<Listing> = Listed<Listing> & { callers: string[] };

/** What callers' own instances have listed. */
export interface Learned {
  callers?: string[];
  tools?: Variant<ToolListing>[];
  prompts?: Variant<PromptListing>[];
  hasResources?: boolean;
}

const entries = <Listing>(items: readonly Listed<Listing>[]) => items.map(({ key, listing }) => ({ key, listing }));
const textOf = ({ key, listing }: Listed<unknown>): string => JSON.stringify([key, listing]);

export function listingsOf({ tools, prompts, instructions, resources }: Provider): Listings {
  return { tools: entries(tools), prompts: entries(prompts), instructions, hasResources: resources.length > 0 };
}

/** Replaces one caller's lists. Without `own`, they are forgotten. */
export function withListsOf(known: Learned, callerId: string, own?: Listings): Learned {
  const placed = (ids: string[] = [], isAmong = false): string[] =>
    ids.includes(callerId) === isAmong ? ids : isAmong ? [...ids, callerId] : ids.filter((id) => id !== callerId);
  const variants = <Listing>(old: Variant<Listing>[] = [], given: Listed<Listing>[] = []): Variant<Listing>[] => {
    const fresh = new Map(given.map((item) => [textOf(item), item]));
    const kept = old.map((one) => ({ ...one, callers: placed(one.callers, fresh.delete(textOf(one))) }));
    const added = [...fresh.values()].map((item) => ({ ...item, callers: [callerId] }));
    return [...kept.filter(({ callers }) => callers.length > 0), ...added];
  };
  return {
    callers: placed(known.callers, !!own),
    tools: variants(known.tools, own?.tools),
    prompts: variants(known.prompts, own?.prompts),
    hasResources: known.hasResources || own?.hasResources,
  };
}

/** Each wording with who sees it. A caller sees their own lists, or else those that were read with no credential. */
export function withAudiences<Listing>(
  open: Listed<Listing>[] = [],
  variants: Variant<Listing>[] = [],
  hasOwnLists: (caller: Caller) => boolean,
): (Listed<Listing> & { shownTo(caller: Caller): boolean })[] {
  const own = new Map(variants.map((variant) => [textOf(variant), variant]));
  const shown = (item: Listed<Listing>, isOpen: boolean) => {
    const callers = new Set(own.get(textOf(item))?.callers);
    own.delete(textOf(item));
    return { ...item, shownTo: (caller: Caller) => (hasOwnLists(caller) ? callers.has(caller.id) : isOpen) };
  };
  const forAll = open.map((item) => shown(item, true));
  return [...forAll, ...[...own.values()].map((item) => shown(item, false))];
}
