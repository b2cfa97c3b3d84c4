import { useMemo, useState } from 'react';
import { cn } from './cn.ts';
import { LongText, moreClass } from './long-text.tsx';
import { useCommon } from './messages.ts';
import { type CellValue, PLAIN_NUMBER, type RowData } from './row-data.ts';

const PAGE = 50;

function CellText({ cell }: { cell: CellValue }) {
  if (cell === null) return <span className="text-muted italic">NULL</span>;
  return cell === undefined ? null : <LongText text={String(cell)} first={200} />;
}

export function RowTable({ label, data: { columns, rows, note } }: { label: string; data: RowData }) {
  const common = useCommon();
  const [shown, setShown] = useState(PAGE);
  const aligned = useMemo(() => {
    const isNumeric = (at: number) => rows.every((row) => PLAIN_NUMBER.test(String(row[at] ?? 0)));
    return columns.map((_, at) => (isNumeric(at) ? 'text-right' : 'text-left'));
  }, [columns, rows]);
  return (
    <>
      <table aria-label={label} className="min-w-full border-separate border-spacing-0 bg-surface">
        <thead>
          <tr>
            {[...columns.entries()].map(([at, name]) => (
              <th
                key={at}
                scope="col"
                className={cn(
                  'sticky top-0 whitespace-nowrap border-b bg-subtle px-3 py-1 font-medium text-muted',
                  aligned[at],
                )}
              >
                {name.slice(0, 200)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.slice(0, shown).entries()].map(([index, row]) => (
            <tr key={index} className="hover:bg-subtle">
              {[...row.entries()].map(([at, cell]) => (
                <td key={at} className={cn('h-7 border-b px-3 py-1 align-top', aligned[at])}>
                  <div className="inline-block w-max max-w-md">
                    <CellText cell={cell} />
                  </div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p className="sticky left-0 flex flex-wrap gap-x-3 px-3 py-1 font-sans text-muted">
        <span>{common.rows(rows.length)}</span>
        {note && <span>{note.slice(0, 500)}</span>}
        {rows.length > shown && (
          <button type="button" className={moreClass} onClick={() => setShown(shown + PAGE * 4)}>
            {common.moreItems(rows.length - shown)}
          </button>
        )}
      </p>
    </>
  );
}
