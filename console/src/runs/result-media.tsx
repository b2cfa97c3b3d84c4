import { isPlainObject } from '../../../src/base/exact-json.ts';
import { useMessages } from './messages.ts';

export const blocksOf = (result: unknown) =>
  isPlainObject(result) && Array.isArray(result.content) ? result.content.filter(isPlainObject) : [];

/** The pictures and sounds in a tool's result. They come from its own bytes, so nothing is fetched. */
export function ResultMedia({ result }: { result: unknown }) {
  const t = useMessages();
  return [...blocksOf(result).entries()].map(([index, { type, mimeType, data }]) => {
    if (typeof data !== 'string' || !/^(image|audio)\/[\w.+-]+$/.test(String(mimeType))) return null;
    const src = `data:${mimeType};base64,${data}`;
    // biome-ignore lint/a11y/useMediaCaption: a tool's audio comes with no captions
    if (type === 'audio') return <audio key={index} controls src={src} />;
    return (
      <img key={index} src={src} alt={t.image} className="max-h-80 max-w-full place-self-start rounded-lg border" />
    );
  });
}
