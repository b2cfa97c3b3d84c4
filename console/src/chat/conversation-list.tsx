import { useInfiniteQuery } from '@tanstack/react-query';
import { NavLink } from 'react-router';
import { api } from '../api/client.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { useMessages } from './messages.ts';

const PAGE_SIZE = 30;

export function ConversationList() {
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
    <nav
      aria-label={t.conversations}
      className="flex w-44 shrink-0 flex-col gap-0.5 overflow-y-auto border-r p-2 max-sm:hidden lg:w-60"
    >
      {conversations?.length === 0 && <p className="p-2 text-muted text-xs">{t.noConversations}</p>}
      {query.error && <p className="p-2 text-danger text-xs">{query.error.message}</p>}
      {conversations?.map(({ id, title, updatedAt }) => (
        <NavLink
          key={id}
          to={`/chat/${id}`}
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
