import { FileText } from 'lucide-react';
import { useMemo, useState } from 'react';
import { type Citation, citationsOf } from '../../../src/serve/chat/citations.ts';
import type { ChatRound } from '../../../src/serve/chat/types.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { useMessages } from './messages.ts';

/** The passages behind an answer. Each opens as the model got it. */
export function Citations({ rounds }: { rounds: ChatRound[] }) {
  const t = useMessages();
  const [opened, setOpened] = useState<Citation>();
  const citations = useMemo(
    () =>
      citationsOf(
        rounds.flatMap(({ calls }) => calls),
        rounds.at(-1)?.text ?? '',
      ),
    [rounds],
  );
  if (citations.length === 0) return null;
  const placeOf = (name: string, { heading, page }: Citation): string =>
    [name, heading, page && t.page(page)].filter(Boolean).join(' · ');
  return (
    <fieldset aria-label={t.sources} className="flex min-w-0 flex-wrap items-center gap-1.5 text-xs">
      <span className="text-muted">{t.sources}</span>
      {[...citations.entries()].map(([index, citation]) => (
        <button
          key={index}
          type="button"
          title={citation.path}
          onClick={() => setOpened(citation)}
          className="flex h-6 max-w-72 items-center gap-1 rounded-full border px-2 hover:bg-hover"
        >
          <FileText className="size-3 shrink-0 text-muted" />
          <span className="truncate">{placeOf(citation.title, citation)}</span>
        </button>
      ))}
      {opened && (
        <Dialog
          size="lg"
          title={opened.title}
          description={placeOf(opened.path, opened)}
          onClose={() => setOpened(undefined)}
        >
          <div dir="auto">
            <Markdown text={opened.text} />
          </div>
        </Dialog>
      )}
    </fieldset>
  );
}
