import { ArrowUp, Square } from 'lucide-react';
import type { KeyboardEvent } from 'react';
import { readKept, useKeptState } from '../session/tab-storage.ts';
import { IconButton } from '../ui/button.tsx';
import { useMessages } from './messages.ts';

interface ComposerProps {
  /** Each conversation keeps its own unsent text, across a reload too. */
  conversation: string;
  model: string | undefined;
  isBusy: boolean;
  /** Resolves to whether the message was taken. */
  onSend(message: string): Promise<boolean>;
  /** Absent while the reply cannot be stopped. */
  onStop?(): void;
}

export function Composer({ conversation, model, isBusy, onSend, onStop }: ComposerProps) {
  const t = useMessages();
  const draftKey = `patchbay.chat.draft.${conversation}`;
  const [text, setText] = useKeptState(draftKey, '');

  async function send() {
    if (isBusy || !text.trim()) return;
    setText('');
    if (!(await onSend(text.trim()))) setText([text, readKept<string>(draftKey)].filter(Boolean).join('\n'));
  }

  function onKeyDown(event: KeyboardEvent) {
    // An input method's Enter picks a word. Safari tells of that only by this key code.
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    void send();
  }

  return (
    <div className="rounded-xl border border-line-strong bg-raised shadow-card focus-within:border-accent">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: typing is what this view is for, but a phone's keyboard would cover it
        autoFocus={matchMedia('(pointer: fine)').matches}
        rows={2}
        aria-label={t.message}
        placeholder={t.placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
        className="field-sizing-content block max-h-56 min-h-11 w-full resize-none px-3.5 pt-3 text-base outline-none placeholder:text-faint"
      />
      <div className="flex items-center gap-3 py-2 pr-2 pl-3.5 text-muted text-xs">
        <span className="mr-auto truncate">{model}</span>
        <span className="max-sm:hidden">{t.keys}</span>
        {isBusy ? (
          <IconButton
            variant="secondary"
            icon={Square}
            label={t.stop}
            disabled={!onStop}
            onClick={onStop}
            className="text-ink [&_svg]:size-3 [&_svg]:fill-current"
          />
        ) : (
          <IconButton variant="primary" icon={ArrowUp} label={t.send} disabled={!text.trim()} onClick={send} />
        )}
      </div>
    </div>
  );
}
