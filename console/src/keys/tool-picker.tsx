import { useState } from 'react';
import { useApi } from '../api/hooks.ts';
import { Checkbox, SearchInput } from '../ui/field.tsx';
import { Loaded } from '../ui/states.tsx';
import { useMessages } from './messages.ts';

/** An imported API may have thousands of tools, which a search narrows. */
const MOST_SHOWN = 40;

interface ToolPickerProps {
  patterns: string[];
  onChange(patterns: string[]): void;
}

/** Ticks servers and tools into a list of `<server>/<tool>` patterns, and leaves other lines of the list alone. */
export function ToolPicker({ patterns, onChange }: ToolPickerProps) {
  const t = useMessages();
  const query = useApi('GET /api/tools', {});
  const [search, setSearch] = useState('');
  const wanted = search.trim().toLowerCase();
  const choice = (pattern: string) => ({
    checked: patterns.includes(pattern),
    onChange: (checked: boolean) =>
      onChange(checked ? [...patterns, pattern] : patterns.filter((each) => each !== pattern)),
  });

  function group([id, tools]: [string, string[]]) {
    const found = tools.filter((tool) => `${id}/${tool}`.toLowerCase().includes(wanted));
    if (found.length === 0 && !id.includes(wanted)) return null;
    const isWhole = patterns.includes(`${id}/*`);
    return (
      <fieldset key={id} aria-label={id} className="min-w-0 px-3 py-2">
        <Checkbox label={<span className="font-medium">{t.allOf(id)}</span>} {...choice(`${id}/*`)} />
        <div className="wrap-anywhere flex flex-wrap gap-x-4 gap-y-1 pl-6 font-mono text-xs">
          {found.slice(0, MOST_SHOWN).map((tool) => (
            <Checkbox
              key={tool}
              label={tool}
              {...choice(`${id}/${tool}`)}
              {...(isWhole && { checked: true, disabled: true })}
            />
          ))}
          {found.length > MOST_SHOWN && <span className="text-muted">{t.moreTools(found.length - MOST_SHOWN)}</span>}
        </div>
      </fieldset>
    );
  }

  return (
    <div className="flex flex-col gap-2">
      <SearchInput
        label={t.findTool}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        // Enter would make the key.
        onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
      />
      <div className="max-h-44 divide-y overflow-y-auto rounded-lg border empty:hidden">
        <Loaded query={query}>{(servers) => Object.entries(servers).map(group)}</Loaded>
      </div>
    </div>
  );
}
