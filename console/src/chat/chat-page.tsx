import { MessagesSquare, SquarePen, Trash2, Unplug } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { toast } from 'sonner';
import { messageOf } from '../../../src/base/errors.ts';
import type { ChatRequest } from '../../../src/chat/types.ts';
import { useAction, useApi } from '../api/hooks.ts';
import type { Verdict } from '../approvals/question-form.tsx';
import { IconButton, LinkButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { ConversationList } from './conversation-list.tsx';
import { useMessages } from './messages.ts';
import { streamReply, useReply } from './replies.ts';
import { Turn } from './turn.tsx';

function DeleteConversation({ id }: { id: string }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const [confirming, setConfirming] = useState(false);
  const remove = useAction('DELETE /api/conversations/:id', {
    refresh: ['GET /api/conversations'],
    onSuccess: () => navigate('/chat'),
  });
  return (
    <>
      <IconButton icon={Trash2} label={t.deleteChat} onClick={() => setConfirming(true)} />
      {confirming && (
        <FormDialog
          danger
          title={t.deleteTitle}
          description={t.deleteHint}
          action={common.delete}
          busy={remove.isPending}
          onClose={() => setConfirming(false)}
          onSubmit={() => remove.mutate({ params: { id } })}
        />
      )}
    </>
  );
}

export default function ChatPage() {
  const t = useMessages();
  const navigate = useNavigate();
  const { id = '' } = useParams();
  const reply = useReply(id);
  const model = useApi(
    'GET /api/chat/model',
    {},
    { refetchInterval: ({ state }) => Boolean(state.data?.problem) && 3000 },
  ).data;
  const stored = useApi(
    'GET /api/conversations/:id',
    { params: { id } },
    {
      enabled: id !== '',
      // A reply that another tab began is followed by asking.
      refetchInterval: ({ state }) => !reply && state.data?.turns.at(-1)?.status === 'running' && 700,
    },
  );
  const stopElsewhere = useAction('POST /api/conversations/:id/stop', { refresh: ['GET /api/conversations/:id'] });
  const turns = reply?.turns ?? stored.data?.turns ?? [];
  const isBusy = reply !== undefined || turns.at(-1)?.status === 'running';

  async function send(request: ChatRequest): Promise<boolean> {
    const follow = (conversation: string) =>
      !id && location.pathname === '/chat' && navigate(`/chat/${conversation}`, { replace: true, flushSync: true });
    try {
      await streamReply({ ...request, conversation: id || undefined }, turns, follow);
      return true;
    } catch (error) {
      toast.error(messageOf(error));
      return false;
    }
  }

  const answer = (asked: string, { approved, content }: Verdict) =>
    send(approved ? { approve: [asked], answers: content && { [asked]: content } } : { deny: [asked] });
  const thread = (
    <div role="log" aria-label={t.thread} className="mx-auto mb-auto flex w-full max-w-3xl flex-col gap-6 px-5 py-6">
      {[...turns.entries()].map(([index, turn]) => (
        <Turn key={index} turn={turn} onAnswer={turn.status === 'waiting' && !isBusy ? answer : undefined} />
      ))}
    </div>
  );
  const welcome = model?.problem ? (
    <EmptyState icon={Unplug} title={t.noModel} description={model.problem} />
  ) : (
    <EmptyState icon={MessagesSquare} title={t.empty} description={t.emptyHint} />
  );
  const actions = (
    <>
      {stored.data && <DeleteConversation key={id} id={id} />}
      <LinkButton to="/chat" icon={SquarePen}>
        {t.newChat}
      </LinkButton>
    </>
  );
  return (
    <Page title={t.title} actions={actions} className="flex-row">
      <ConversationList />
      <div className="flex min-w-0 flex-1 flex-col">
        {/* A reversed column stays at its end as text arrives, unless the reader has scrolled up. */}
        <div key={id} tabIndex={0} className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2">
          {turns.length > 0 ? thread : id ? <Loaded query={stored}>{() => thread}</Loaded> : welcome}
        </div>
        <div className="mx-auto w-full max-w-3xl px-5 pb-5">
          <Composer
            model={model?.name}
            isBusy={isBusy}
            onSend={(message) => send({ message })}
            onStop={reply?.stop ?? (() => stopElsewhere.mutate({ params: { id } }))}
          />
        </div>
      </div>
    </Page>
  );
}
