import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { ApiError } from '../api/client.ts';
import { useAction, useApi } from '../api/hooks.ts';
import { FrontPage } from '../session/front-page.tsx';
import { SignInPage } from '../session/sign-in-page.tsx';
import { signedOut, type User, useWatchedSession } from '../session/use-session.ts';
import { Button } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';

/** Nothing here is cut short: the end of a host is what tells whose it is. */
function Term({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <dt className="text-muted text-xs">{label}</dt>
      <dd className="wrap-anywhere mt-0.5 font-medium">{children}</dd>
    </div>
  );
}

function Consent({ user }: { user: User }) {
  const t = useMessages();
  const params = { uid: useParams().uid ?? '' };
  const request = useApi('GET /api/consent/:uid/request', { params }, { refetchOnWindowFocus: false, gcTime: 0 });
  const signOut = useAction('DELETE /api/session', { onSuccess: signedOut });
  const answer = useAction('POST /api/consent/:uid/answer', {
    inlineError: true,
    onSuccess: ({ next }) => location.assign(next),
  });
  const { data } = request;
  const fault = request.error ?? answer.error;
  // Only a refusal is final. The request is still there when Patchbay is back.
  if (fault instanceof ApiError) {
    return (
      <FrontPage title={t.cannotAsk}>
        <Notice tone="danger">{fault.message}</Notice>
      </FrontPage>
    );
  }
  if (!data) return <Loaded query={request}>{() => null}</Loaded>;
  const choice = (allow: boolean) => ({
    disabled: answer.isPending || answer.isSuccess,
    onClick: () => answer.mutate({ params, body: { allow } }),
  });
  const footer = (
    <Button variant="ghost" size="sm" className="self-center" onClick={() => signOut.mutate({})}>
      {t.switchAccount}
    </Button>
  );
  return (
    <FrontPage title={t.consentTitle(data.name)} lead={t.signedInAs(user.caller.email ?? user.name)} footer={footer}>
      <dl className="flex flex-col gap-3">
        {data.addresses.map(({ url, server }) => (
          <Term key={url} label={t.reaches}>
            {server ? t.toolsOf(server) : t.everyServer}
            <span className="block font-mono font-normal text-muted text-xs">{url}</span>
          </Term>
        ))}
        <Term label={t.returnsTo}>{data.returnsTo}</Term>
        {data.publisher && <Term label={t.publishedBy}>{data.publisher}</Term>}
      </dl>
      {data.addresses.some(({ isForAdmins }) => isForAdmins) && <Notice tone="warn">{t.asAdmin}</Notice>}
      {data.addresses.some(({ reachable }) => !reachable) && <Notice tone="warn">{t.unreachable}</Notice>}
      <p className="border-t pt-3 text-muted text-xs">{t.caution}</p>
      {answer.error && <Notice tone="danger">{answer.error.message}</Notice>}
      <div className="grid grid-cols-2 gap-2">
        <Button {...choice(false)}>{t.deny}</Button>
        <Button variant="primary" {...choice(true)}>
          {t.allow}
        </Button>
      </div>
    </FrontPage>
  );
}

/** Where an MCP client sends a person, who signs in and says whether it may act for them. */
export default function ConsentPage() {
  const t = useMessages();
  return (
    <Loaded query={useWatchedSession()}>
      {({ user }) => (user ? <Consent user={user} /> : <SignInPage lead={t.consentLead} />)}
    </Loaded>
  );
}
