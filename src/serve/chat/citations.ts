// The console imports this file too, so it uses nothing of Node.js.
import type { ChatCall } from './types.ts';

export interface Citation {
  path: string;
  title: string;
  heading: string | undefined;
  page: number | undefined;
  text: string;
}

function passagesIn({ status, text = '' }: ChatCall): Citation[] {
  if (status !== 'ok' || !text.includes('"passages"')) return [];
  try {
    // Any tool may give a result of this shape, so nothing in it is taken on trust.
    return (JSON.parse(text).passages as Record<string, unknown>[]).flatMap(({ path, title, heading, page, text }) => {
      if (typeof path !== 'string' || typeof text !== 'string') return [];
      return {
        path,
        title: typeof title === 'string' && title ? title : path,
        heading: typeof heading === 'string' && heading !== title ? heading : undefined,
        page: typeof page === 'number' ? page : undefined,
        text,
      };
    });
  } catch {
    return [];
  }
}

/** The passages that a turn's searches gave the model, each once. Those of documents that the answer names come first. */
export function citationsOf(calls: ChatCall[], answer: string): Citation[] {
  const once = new Map(calls.flatMap(passagesIn).map((one) => [`${one.path}\n${one.page}\n${one.text}`, one]));
  const isNamed = ({ path }: Citation): number => Number(answer.includes(path));
  return [...once.values()].sort((one, other) => isNamed(other) - isNamed(one));
}
