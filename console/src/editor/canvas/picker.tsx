import { type KeyboardEvent, useId, useState } from 'react';
import { cn } from '../../ui/cn.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { SearchInput } from '../../ui/field.tsx';
import { useEditorText } from '../messages.ts';
import { KindIcon } from './kind-icon.tsx';
import type { Look } from './looks.ts';

export interface Pickable {
  key: string;
  look: Look;
  title: string;
  detail: string;
  onPick(): void;
}

const MOST_SHOWN = 50;

/** A searchable list that works from the keyboard alone. */
export function Picker({ title, items, onClose }: { title: string; items: Pickable[]; onClose(): void }) {
  const text = useEditorText();
  const id = useId();
  const [search, setSearch] = useState('');
  const [active, setActive] = useState(0);
  const has = (words: string) => words.toLowerCase().includes(search.trim().toLowerCase());
  const byName = items.filter((item) => has(`${item.key} ${item.title}`));
  const found = [...new Set([...byName, ...items.filter((item) => has(item.detail))])].slice(0, MOST_SHOWN);

  function pick(item: Pickable | undefined) {
    if (!item) return;
    onClose();
    item.onPick();
  }

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const next = (active + by + found.length) % found.length;
    setActive(next);
    document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: 'nearest' });
  }

  return (
    <Dialog title={title} onClose={onClose} onSubmit={() => pick(found[active])}>
      <SearchInput
        label={text.search}
        role="combobox"
        aria-expanded
        aria-controls={id}
        aria-activedescendant={found[active] && `${id}-${active}`}
        value={search}
        onKeyDown={step}
        onChange={(event) => {
          setSearch(event.target.value);
          setActive(0);
        }}
      />
      <div id={id} role="listbox" aria-label={title} className="-m-2 max-h-[56vh] overflow-y-auto">
        {found.map((item, index) => (
          <button
            key={item.key}
            id={`${id}-${index}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onMouseMove={() => setActive(index)}
            onClick={() => pick(item)}
            className={cn(
              'flex w-full items-center gap-3 rounded-lg px-2 py-1.5 text-left',
              index === active && 'bg-hover',
            )}
          >
            <KindIcon look={item.look} />
            <span className="min-w-0">
              <span className="block truncate font-medium">{item.title}</span>
              <span className="line-clamp-2 text-muted text-xs">{item.detail.replaceAll('`', '')}</span>
            </span>
          </button>
        ))}
      </div>
      {found.length === 0 && <p className="py-4 text-center text-muted">{text.nothingFound}</p>}
    </Dialog>
  );
}
