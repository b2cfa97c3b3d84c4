import { BookOpen, LoaderCircle } from 'lucide-react';
import { useState } from 'react';
import { useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { cn } from '../ui/cn.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';

type Folder = ApiResult<'GET /api/servers/:id/documents'>[number];

const isBusy = ({ index }: Folder): boolean => index?.complete === false;

function Summary({ folder: { index } }: { folder: Folder }) {
  const t = useMessages();
  if (!index) return t.unreadable;
  const done = index.documents + index.skippedCount;
  if (!index.complete) return index.waiting > 0 ? t.indexing(done, done + index.waiting) : t.looking;
  return [t.documents(index.documents), index.skippedCount > 0 && t.skipped(index.skippedCount)]
    .filter(Boolean)
    .join(' · ');
}

function Details({ folder }: { folder: Folder }) {
  const t = useMessages();
  const { index, error } = folder;
  if (!index) return <Notice tone="danger">{t.why(error)}</Notice>;
  const done = index.documents + index.skippedCount;
  return (
    <>
      <p>
        <Summary folder={folder} />
        <span className="text-muted"> · {t.passages(index.passages)}</span>
      </p>
      {index.waiting > 0 && (
        <progress
          aria-label={t.indexing(done, done + index.waiting)}
          value={done}
          max={done + index.waiting}
          className="w-full accent-accent"
        />
      )}
      {index.unmatched.length > 0 && <Notice tone="warn">{t.unmatched(index.unmatched.join(', '))}</Notice>}
      {index.embeddingFailure && <Notice tone="warn">{`${t.keywordsOnly} ${index.embeddingFailure}`}</Notice>}
      {index.skipped.length > 0 && (
        <Table
          label={t.skipped(index.skippedCount)}
          columns={[{ label: t.file, className: 'w-2/5' }, { label: t.reason }]}
          className="min-w-0"
        >
          {index.skipped.map(({ path, reason }) => (
            <Row key={path}>
              <Cell className="wrap-anywhere whitespace-normal py-2 font-mono text-xs">{path}</Cell>
              <Cell className="whitespace-normal py-2">{t.why(reason)}</Cell>
            </Row>
          ))}
        </Table>
      )}
      {index.skippedCount > index.skipped.length && (
        <p className="text-muted">{t.more(index.skippedCount - index.skipped.length)}</p>
      )}
    </>
  );
}

/** A line for each of a server's folders of documents, which opens the list of the files that were skipped. */
export function IndexStatus({ id, name }: { id: string; name: string }) {
  const t = useMessages();
  const [opened, setOpened] = useState<string>();
  const { data: folders = [] } = useApi(
    'GET /api/servers/:id/documents',
    { params: { id } },
    { refetchInterval: ({ state }) => (state.data?.some(isBusy) ? 1000 : 5000) },
  );
  return folders.map((folder) => (
    <div key={folder.connection}>
      <button
        type="button"
        onClick={() => setOpened(folder.connection)}
        className={cn(
          'relative flex h-6 items-center gap-1.5 rounded text-xs hover:underline',
          folder.index ? 'text-muted' : 'text-danger',
        )}
      >
        {isBusy(folder) ? <LoaderCircle className="size-3.5 animate-spin" /> : <BookOpen className="size-3.5" />}
        {folders.length > 1 && `${folder.connection}: `}
        <Summary folder={folder} />
      </button>
      {opened === folder.connection && (
        <Dialog size="lg" title={t.title(name)} description={t.lead} onClose={() => setOpened(undefined)}>
          <Details folder={folder} />
        </Dialog>
      )}
    </div>
  ));
}
