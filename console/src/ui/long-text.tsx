import { useState } from 'react';
import { useCommon } from './messages.ts';

const MORE_CHARACTERS = 20_000;

export const moreClass = 'font-sans text-accent-ink hover:underline';

/** Text of any length. Laying out megabytes would freeze the page, so the rest comes a piece at a time. */
export function LongText({ text, first = 2000 }: { text: string; first?: number }) {
  const common = useCommon();
  const [shown, setShown] = useState(first);
  if (text.length <= shown) return text;
  return (
    <>
      {text.slice(0, shown)}…{' '}
      <button type="button" className={moreClass} onClick={() => setShown(shown + MORE_CHARACTERS)}>
        {common.moreText(text.length - shown)}
      </button>
    </>
  );
}
