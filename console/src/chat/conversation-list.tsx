import { useInfiniteQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { useState } from 'react';
import { NavLink } from 'react-router';
import { api } from '../api/client.ts';
import { useFormat } from '../i18n/format.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { Dialog } from '../ui/dialog.tsx';
import { useMessages } from './messages.ts';

const PAGE_SIZE = 30;

export function ConversationList({ className, onChoose }: { className?: string; onChoose?(): void }) {
  const t = useMessages();
  const format = useFormat();
  const query = useInfiniteQuery({
    queryKey: ['GET /api/conversations', 'pages'],
    queryFn: ({ pageParam, signal }) =>
      api('GET /api/conversations', { query: { limit: PAGE_SIZE, before: pageParam } }, signal),
    initialPageParam: '',
    getNextPageParam: (page) => page[PAGE_SIZE - 1]?.updatedAt,
  });
  const conversations = query.data?.pages.flat();
  return (
    <nav aria-label={t.conversations} className={cn('flex flex-col gap-0.5', className)}>
      {conversations?.length === 0 && <p className="p-2 text-muted text-xs">{t.noConversations}</p>}
      {query.error && !conversations && <p className="p-2 text-danger text-xs">{query.error.message}</p>}
      {conversations?.map(({ id, title, updatedAt }) => (
        <NavLink
          key={id}
          to={`/chat/${id}`}
          onClick={onChoose}
          className="rounded-md px-2.5 py-1.5 hover:bg-subtle aria-[current=page]:bg-hover"
        >
          <span className="block truncate font-medium">{title}</span>
          <span className="text-muted text-xs">{format.relative(updatedAt)}</span>
        </NavLink>
      ))}
      {query.hasNextPage && (
        <Button variant="ghost" size="sm" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t.older}
        </Button>
      )}
    </nav>
  );
}

/** The list for a screen that has no room for it beside the chat. */
export function ConversationsButton({ className }: { className?: string }) {
  const t = useMessages();
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <IconButton icon={History} label={t.conversations} onClick={() => setOpen(true)} className={className} />
      {isOpen && (
        <Dialog size="sm" title={t.conversations} onClose={close}>
          <ConversationList className="-mx-2.5" onChoose={close} />
        </Dialog>
      )}
    </>
  );
}
