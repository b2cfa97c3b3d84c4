import { Braces, ChevronRight, Download, Table } from 'lucide-react';
import { useMemo, useState } from 'react';
import { IconButton } from './button.tsx';
import { cn } from './cn.ts';
import { CopyButton } from './copy-button.tsx';
import { LongText, moreClass } from './long-text.tsx';
import { useCommon } from './messages.ts';
import { rowsIn, toSpreadsheetCsv } from './row-data.ts';
import { RowTable } from './row-table.tsx';

const PAGE = 50;
/** About how many rows may be open before anything is clicked. Each level divides it among its children. */
const OPEN_ROWS = 600;
const OPEN_LEVELS = 6;

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;
const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2));

function download(name: string, text: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

function Leaf({ value }: { value: unknown }) {
  if (typeof value !== 'string')
    return <span className={typeof value === 'number' ? 'text-info' : 'text-warn'}>{asText(value)}</span>;
  return (
    <span className="text-ok">
      "<LongText text={value} first={500} />"
    </span>
  );
}

interface BranchProps {
  value: Record<string, unknown>;
  rows: number;
  level: number;
}

function Entries({ value, rows, level }: BranchProps) {
  const common = useCommon();
  const names = useMemo(() => (Array.isArray(value) ? undefined : Object.keys(value)), [value]);
  const size = names?.length ?? Number(value.length);
  const [shown, setShown] = useState(PAGE);
  const visible = Array.from({ length: Math.min(size, shown) }, (_, index) => names?.[index] ?? String(index));
  if (size === 0) return <span className="pl-4 text-muted">{asText(value)}</span>;
  return (
    <>
      {visible.map((name) => {
        const child = value[name];
        if (isBranch(child))
          return <Branch key={name} name={name} value={child} rows={rows / visible.length} level={level + 1} />;
        return (
          <div key={name} className="pl-4">
            <span className="text-muted">{name.slice(0, 200)}: </span>
            <Leaf value={child} />
          </div>
        );
      })}
      {size > shown && (
        <button type="button" className={cn(moreClass, 'ml-4')} onClick={() => setShown(shown + PAGE * 4)}>
          {common.moreItems(size - shown)}
        </button>
      )}
    </>
  );
}

function Branch({ name, ...branch }: BranchProps & { name: string }) {
  const common = useCommon();
  const { value, rows, level } = branch;
  const size = useMemo(() => (Array.isArray(value) ? value.length : Object.keys(value).length), [value]);
  const [open, setOpen] = useState(size > 0 && level < OPEN_LEVELS && Math.min(size, PAGE) <= rows);
  return (
    <div>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex items-center rounded text-left text-muted hover:text-ink"
      >
        <ChevronRight className={cn('mr-1 size-3', open && 'rotate-90')} />
        {name.slice(0, 200)}
        <span className="ml-2 font-sans text-[11px]">
          {Array.isArray(value) ? common.items(size) : common.fields(size)}
        </span>
      </button>
      {open && (
        <div className="ml-1.5 border-l pl-1">
          <Entries {...branch} />
        </div>
      )}
    </div>
  );
}

interface ValueViewerProps {
  label: string;
  value: unknown;
  /** Rows in it are shown as a table. */
  tabular?: boolean;
  className?: string;
}

/** Any JSON value, always as text. Only what is open is rendered, so size does not matter. */
export function ValueViewer({ label, value, tabular, className }: ValueViewerProps) {
  const common = useCommon();
  const rows = useMemo(() => (tabular ? rowsIn(value) : undefined), [tabular, value]);
  const [isRaw, setRaw] = useState(false);
  const table = isRaw ? undefined : rows;
  const save = () =>
    table
      ? download('rows.csv', toSpreadsheetCsv(table))
      : download(typeof value === 'string' ? 'value.txt' : 'value.json', asText(value));
  return (
    <figure aria-label={label} className={cn('flex min-h-0 min-w-0 flex-col rounded-lg border bg-subtle', className)}>
      <figcaption className="flex h-8 shrink-0 items-center border-b pr-0.5 pl-3">
        <span className="mr-auto truncate font-medium text-xs">{label}</span>
        {rows && (
          <IconButton
            size="sm"
            icon={table ? Braces : Table}
            label={table ? common.showValue : common.showTable}
            onClick={() => setRaw(!isRaw)}
          />
        )}
        <CopyButton text={() => asText(value)} />
        <IconButton size="sm" icon={Download} label={table ? common.downloadCsv : common.download} onClick={save} />
      </figcaption>
      <div
        tabIndex={0}
        className={cn(
          'wrap-anywhere overflow-auto whitespace-pre-wrap font-mono text-xs leading-5 -outline-offset-2',
          !table && 'p-2',
        )}
      >
        {table ? (
          <RowTable label={label} data={table} />
        ) : isBranch(value) ? (
          <Entries value={value} rows={OPEN_ROWS} level={0} />
        ) : (
          <div className="px-1">{typeof value === 'string' ? <LongText text={value} /> : <Leaf value={value} />}</div>
        )}
      </div>
    </figure>
  );
}
