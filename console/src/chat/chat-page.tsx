import { MessagesSquare, SquarePen, Trash2, Unplug } from 'lucide-react';
import { useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { toast } from 'sonner';
import { messageOf } from '../../../src/base/errors.ts';
import type { ChatRequest } from '../../../src/serve/chat/types.ts';
import { useAction, useApi } from '../api/hooks.ts';
import type { Verdict } from '../approvals/question-form.tsx';
import { useServerMessages } from '../i18n/server-messages.ts';
import { useIsUnreachable } from '../session/use-session.ts';
import { IconButton, LinkButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Composer } from './composer.tsx';
import { ConversationList, ConversationsButton } from './conversation-list.tsx';
import { useMessages } from './messages.ts';
import { streamReply } from './replies.ts';
import { Turn } from './turn.tsx';
import { useConversation } from './use-conversation.ts';

function DeleteConversation({ id }: { id: string }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const [confirming, setConfirming] = useState(false);
  const remove = useAction('DELETE /api/conversations/:id', {
    refresh: ['GET /api/conversations'],
    onSuccess: () => navigate('/chat', { replace: true }),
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
  const { stored, turns, isGone, isBusy } = useConversation(id);
  const said = useServerMessages();
  const isUnreachable = useIsUnreachable();
  const model = useApi(
    'GET /api/chat/model',
    {},
    { refetchInterval: ({ state }) => Boolean(state.data?.problem) && 3000 },
  ).data;
  const stop = useAction('POST /api/conversations/:id/stop', { refresh: ['GET /api/conversations/:id'] });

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
    <div
      role="log"
      aria-label={t.thread}
      className="mx-auto mb-auto flex w-full max-w-3xl flex-col gap-6 px-3 py-6 sm:px-5"
    >
      {[...turns.entries()].map(([index, turn]) => (
        <Turn
          key={index}
          turn={turn}
          isUnreachable={isUnreachable}
          onAnswer={turn.status === 'waiting' && !isBusy && !isUnreachable ? answer : undefined}
        />
      ))}
    </div>
  );
  const welcome = model?.problem ? (
    <EmptyState
      icon={Unplug}
      title={t.noModel}
      description={said.error({ code: 'missing_env', message: model.problem })}
    />
  ) : (
    <EmptyState icon={MessagesSquare} title={t.empty} description={t.emptyHint} />
  );
  const opening = isGone ? (
    <EmptyState icon={MessagesSquare} title={t.gone} description={t.goneHint} />
  ) : (
    <Loaded query={stored}>{() => thread}</Loaded>
  );
  const actions = (
    <>
      <ConversationsButton className="md:hidden" />
      {stored.data && !isGone && <DeleteConversation key={id} id={id} />}
      <LinkButton to="/chat" icon={SquarePen}>
        {t.newChat}
      </LinkButton>
    </>
  );
  return (
    <Page title={t.title} actions={actions} className="flex-row">
      <ConversationList className="w-44 shrink-0 overflow-y-auto border-r p-2 max-md:hidden lg:w-60" />
      <div className="flex min-w-0 flex-1 flex-col">
        {/* A reversed column stays at its end as text arrives, unless the reader has scrolled up. */}
        <div key={id} tabIndex={0} className="flex min-h-0 flex-1 flex-col-reverse overflow-y-auto -outline-offset-2">
          {turns.length > 0 ? thread : id ? opening : welcome}
        </div>
        <div hidden={isGone} className="mx-auto w-full max-w-3xl px-3 pb-3 sm:px-5 sm:pb-5">
          <Composer
            key={id}
            conversation={id}
            model={model?.name}
            isBusy={isBusy}
            onSend={(message) => send({ message })}
            onStop={id && !isUnreachable ? () => stop.mutate({ params: { id } }) : undefined}
          />
        </div>
      </div>
    </Page>
  );
}
