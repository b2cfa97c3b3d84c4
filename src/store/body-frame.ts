// The bodies of a series are mostly the same text: keys, the tool's name, the client's description of itself. That
// text is their frame, which is stored once, and each body keeps only what fills the gaps between the frame's parts.

/** JSON never holds this character as it is. It separates the parts of a frame, and stands for one in a body. */
const GAP = '\u0001';
/** Finding a shorter part would cost more than storing it. */
const SHORTEST_PART = 16;
/** A string, with the punctuation, numbers and the like that come before it. */
const TOKEN = /([^"]*)("(?:[^"\\]|\\.)*")/g;

export interface Framed {
  frame: string | null;
  bodies: string[];
}

/** Takes out what the JSON texts share, judging by the first and the last. If any lacks it, they all stay whole. */
export function takeFrame(bodies: string[]): Framed {
  const parts = sharedParts(bodies[0] ?? '', bodies.at(-1) ?? '');
  const fillings = bodies.map((body) => without(parts, body));
  return parts.length === 0 || fillings.includes(undefined)
    ? { frame: null, bodies }
    : { frame: parts.join(GAP), bodies: fillings as string[] };
}

export function withFrame(body: string, frame: string | null | undefined): string {
  if (!frame) return body;
  const parts = frame.split(GAP);
  return body.replaceAll(GAP, () => parts.shift() ?? '');
}

/** Each begins and ends with a whole string, so that no text that a search could ask for is cut in two. */
function sharedParts(one: string, other: string): string[] {
  const others = other.match(TOKEN) ?? [];
  const parts = [''];
  let at = 0;
  for (const [token, before = '', string = ''] of one.matchAll(TOKEN)) {
    const theirs = others[at++];
    // Numbers are mostly ids and times, which two runs may share by chance.
    if (token === theirs && parts.at(-1) && !/\d/.test(before)) parts[parts.length - 1] += token;
    else parts.push(theirs?.endsWith(string) ? string : '');
  }
  return parts.filter((part) => part.length >= SHORTEST_PART);
}

function without(parts: readonly string[], body: string): string | undefined {
  let filling = '';
  let at = 0;
  for (const part of parts) {
    const found = body.indexOf(part, at);
    if (found < 0) return undefined;
    filling += body.slice(at, found) + GAP;
    at = found + part.length;
  }
  return filling + body.slice(at);
}
