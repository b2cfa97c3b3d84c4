import { isPlainObject } from '../../base/exact-json.ts';
import { isStopWord, stem } from '../../base/text/languages.ts';
import { wordsOf } from '../../base/text/words.ts';
import type { SearchableTool } from './tool-index.ts';
import { type Action, ALSO_NOUNS, actionOf, expand, PREPOSITIONS, SELF } from './vocabulary.ts';

/** Stands for every word that means the caller. */
export const ME = '@me';

const BY_METHOD: Record<string, Action> = { POST: 'create', PUT: 'update', PATCH: 'update', DELETE: 'delete' };
const NOISE =
  /^([a-z]|an|the|v\d+\w*|\d+|apis?|json|ids?|all|single|specific|existing|given|please|want|need|returns?|one)$/;
const PARAMETER = /\$\{\{.*?\}\}|\{.*?\}/g;

/** The words that say what something is about, in one form. */
export function nounsOf(words: readonly string[]): string[] {
  return words.flatMap(expand).flatMap((word) => {
    if (SELF.has(word)) return ME;
    return isStopWord(word, 'english') || NOISE.test(word) ? [] : stem(word, 'english');
  });
}

const isPlural = (word = ''): boolean => /[^sui]s$/.test(word) || word === 'people';

/** A short sentence as a deed and the thing that it is done to. */
export interface Phrase {
  action: Action | undefined;
  /** The stem of its first word, if that is a verb or may be one. */
  verb: string | undefined;
  /** An article follows that word, as in "archive a project", so it is a verb even if it is an unknown one. */
  takesObject: boolean;
  nouns: string[];
  /** The nouns before the first preposition: "labels" in "list the labels of an issue". */
  object: string[];
  /** It asks for several things. */
  plural: boolean;
}

export function phraseOf(text: string, inflected = false): Phrase {
  const words = wordsOf(
    text
      .replace(/['’]s\b/g, '')
      .replace(/\bwho\s*am\s*i\b/i, 'get my user')
      .replace(/\b(show|give|tell|get|find) me\b/i, '$1'),
  );
  const first = words.findIndex((word) => actionOf(word, inflected) || nounsOf([word]).length > 0);
  const takesObject = /^(an?|the|my|this|that)$/.test(words[first + 1] ?? '');
  const action = words[first] === 'file' && !takesObject ? undefined : actionOf(words[first] ?? '', inflected);
  // "Create a new issue" has two verbs and means one.
  const rest = words
    .slice(action ? first + 1 : 0)
    .filter((word) => !action || !/^(new|list|info|information|details?)$/.test(word));
  const start = Math.max(
    0,
    rest.findIndex((word) => nounsOf([word]).length > 0),
  );
  const end = rest.findIndex((word, at) => at > start && PREPOSITIONS.has(word));
  const object = end < 0 ? rest : rest.slice(0, end);
  return {
    action: action === 'read' && words.includes('list') ? 'list' : action,
    verb: words[first] && stem(words[first], 'english'),
    takesObject,
    nouns: nounsOf(rest),
    object: nounsOf(object),
    plural: isPlural(object.findLast((word) => nounsOf([word]).length > 0)) || words.includes('all'),
  };
}

/** What a tool does and to what, as far as its name, its first sentence and its address tell. */
export interface Profile {
  action: Action | undefined;
  /** Its words or its method tell the action, and not only its annotations. */
  saysAction: boolean;
  /** The verbs that it uses of itself. */
  verbs: Set<string>;
  name: Set<string>;
  title: Set<string>;
  path: Set<string>;
  /** What the last part of its address names, or else the last word of its name. */
  target: Set<string>;
  /** The object of its first sentence. */
  object: string[];
  description: Set<string>;
  arguments: Set<string>;
  /** Neighbouring nouns of its name and first sentence. */
  pairs: Set<string>;
  required: string[];
  /** How many other things must be named to reach the one that it is about. */
  depth: number;
  deprecated: boolean;
}

export const pairsOf = (nouns: string[]): string[] => nouns.slice(1).map((noun, at) => `${nouns[at]} ${noun}`);

export function argumentText({ inputSchema: schema }: SearchableTool): string {
  if (!isPlainObject(schema) || !isPlainObject(schema.properties)) return '';
  return Object.entries(schema.properties)
    .map(([name, field]) => [name, isPlainObject(field) ? [field.description, field.enum] : []].flat(2).join(' '))
    .join(' ');
}

export function profileOf(tool: SearchableTool): Profile {
  const { name, description = '', route, inputSchema } = tool;
  const sentence = description.replace(/^Deprecated\. /, '').split(/[.。]\s|\n/, 1)[0] ?? '';
  const title = phraseOf(tool.title && tool.title !== name ? tool.title : sentence.slice(0, 120), true);
  const words = wordsOf(name);
  const verbs = words.filter((word) => actionOf(word));
  const verb =
    verbs.find((word) => !ALSO_NOUNS.has(word)) ??
    (title.action || words[0] === verbs[0] ? verbs.find((word) => word !== 'file') : undefined);
  const named = nounsOf(words.filter((word) => word !== verb && word !== 'list'));
  const segments = (route?.path ?? '')
    .replace(PARAMETER, '')
    .split('/')
    .map((part) => nounsOf(wordsOf(part).filter((word) => word !== verb)))
    .filter((part) => part.length > 0);
  const required = isPlainObject(inputSchema) && Array.isArray(inputSchema.required) ? inputSchema.required : [];
  const action = actionFrom(
    tool,
    words.includes('list') && actionOf(verb ?? '') === 'read' ? 'list' : actionOf(verb ?? ''),
    title,
  );
  const places = route ? (route.path.match(PARAMETER)?.length ?? 0) - Number(route.path.endsWith('}')) : undefined;
  return {
    action,
    saysAction: !!(verb ?? title.action ?? route),
    depth: places ?? Math.max(0, required.length - Number(action !== 'list')),
    verbs: new Set([verb && stem(verb, 'english'), title.verb].filter((one) => one !== undefined)),
    name: new Set(named),
    title: new Set(title.nouns),
    path: new Set(segments.flat()),
    target: new Set(segments.at(-1) ?? named.slice(-1)),
    object: title.object,
    description: new Set(nounsOf(wordsOf(description.slice(0, 1000)))),
    arguments: new Set(nounsOf(wordsOf(argumentText(tool).slice(0, 2000)))),
    pairs: new Set([...pairsOf(named), ...pairsOf(title.nouns)]),
    required: required.map(String),
    deprecated: /^\W*deprecated/i.test(description) || words.includes('deprecated'),
  };
}

/** The words decide, within what the method allows. A POST with an unknown verb, such as "merge", is none of them. */
function actionFrom(
  { route, annotations }: SearchableTool,
  named: Action | undefined,
  title: Phrase,
): Action | undefined {
  const said = named ?? title.action;
  const reads = route ? route.method === 'GET' || route.method === 'HEAD' : annotations?.readOnlyHint;
  if (route?.method === 'DELETE') return 'delete';
  if (said === 'read' || (reads && !said)) {
    const ofOne = route?.path.endsWith('}');
    return title.action === 'list' || (title.plural && !ofOne) ? 'list' : 'read';
  }
  if (said) return said;
  return route && route.method !== 'POST' ? BY_METHOD[route.method] : undefined;
}
