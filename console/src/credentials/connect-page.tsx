import { type FormEvent, useState } from 'react';
import { useParams, useSearchParams } from 'react-router';
import { ApiError } from '../api/client.ts';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { errorText } from '../i18n/server-messages.ts';
import { FrontPage } from '../session/front-page.tsx';
import { SignInPage } from '../session/sign-in-page.tsx';
import { signedOut, type User, useWatchedSession } from '../session/use-session.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { useForm } from '../ui/use-form.ts';
import { useMessages } from './messages.ts';

type Own = NonNullable<ApiResult<'POST /api/connect/open'>['own']>;
interface Proof {
  link: string;
  key?: string;
}

const submitting = (submit: () => void) => (event: FormEvent) => {
  event.preventDefault();
  submit();
};

function Connect({ own, proof }: { own: Own; proof: Proof }) {
  const t = useMessages();
  const { values, text } = useForm({ token: '' });
  const paste = useAction('POST /api/connect/token', { inlineError: true });
  const signIn = useAction('POST /api/connect/oauth', {
    inlineError: true,
    onSuccess: ({ url }) => location.assign(url),
  });
  const disconnect = useAction('POST /api/connect/disconnect', { inlineError: true });
  const error = paste.error ?? signIn.error ?? disconnect.error;
  if (paste.isSuccess) return <Done />;
  const footer = own.connectedAt && !disconnect.isSuccess && (
    <Button variant="ghost" size="sm" className="self-center" onClick={() => disconnect.mutate({ body: proof })}>
      {t.disconnect}
    </Button>
  );
  return (
    <FrontPage title={t.titleOf(own.serverName)} lead={t.connectingAs(own.caller)} footer={footer}>
      {disconnect.isSuccess && <Notice tone="ok">{t.disconnected}</Notice>}
      {own.method === 'oauth' ? (
        <Button
          variant="primary"
          className="h-auto min-h-8 whitespace-normal"
          busy={signIn.isPending}
          onClick={() => signIn.mutate({ body: proof })}
        >
          {t.signInAt(own.origin)}
        </Button>
      ) : (
        <form
          className="flex flex-col gap-4"
          onSubmit={submitting(() => paste.mutate({ body: { ...proof, ...values } }))}
        >
          <Field label={t.token} hint={t.tokenHint(own.origin)}>
            <Input type="password" autoComplete="off" required autoFocus {...text('token')} />
          </Field>
          <Button type="submit" variant="primary" busy={paste.isPending}>
            {t.connect}
          </Button>
        </form>
      )}
      {error && <Notice tone="danger">{error.message}</Notice>}
    </FrontPage>
  );
}

function Done() {
  const t = useMessages();
  return (
    <FrontPage title={t.connected}>
      <p role="status">{t.done}</p>
    </FrontPage>
  );
}

/** The key stays in this page's memory, and starts no session. */
function ShowKey({ link, label }: { link: string; label: string }) {
  const t = useMessages();
  const { values, text } = useForm({ key: '' });
  const open = useAction('POST /api/connect/open', { inlineError: true });
  const proof = { link, key: values.key };
  if (open.data?.own) return <Connect own={open.data.own} proof={proof} />;
  return (
    <FrontPage title={t.title} lead={t.keyLead}>
      <form className="flex flex-col gap-4" onSubmit={submitting(() => open.mutate({ body: proof }))}>
        <Field label={label} hint={t.keyHint} error={open.error?.message}>
          <Input type="password" autoComplete="off" required autoFocus {...text('key')} />
        </Field>
        <Button type="submit" variant="primary" busy={open.isPending}>
          {t.continue}
        </Button>
      </form>
    </FrontPage>
  );
}

function Opened({ link, user }: { link: string; user: User | null }) {
  const t = useMessages();
  const [withToken, setWithToken] = useState(false);
  const opened = useApi('POST /api/connect/open', { body: { link } }, { refetchOnWindowFocus: false, gcTime: 0 });
  const signOut = useAction('DELETE /api/session', { onSuccess: signedOut });
  const { data, error } = opened;
  if (error instanceof ApiError) return <Failure message={error.message} />;
  if (!data) return <Loaded query={opened}>{() => null}</Loaded>;
  if (data.own) return <Connect own={data.own} proof={{ link }} />;
  if (data.kind === 'key' || withToken) return <ShowKey link={link} label={withToken ? t.clientToken : t.key} />;
  if (!user && data.kind !== 'token') return <SignInPage lead={t.signInFirst} />;
  return (
    <FrontPage title={t.title} lead={!user && t.signInFirst}>
      {user && <Notice tone="warn">{t.otherPerson(user.caller.email ?? user.name)}</Notice>}
      {user ? (
        <Button onClick={() => signOut.mutate({})}>{t.switchAccount}</Button>
      ) : (
        <a href={`/api/session/oidc?returnTo=${location.pathname}`} className={buttonClass({ variant: 'primary' })}>
          {t.continue}
        </a>
      )}
      {data.kind === 'token' && <Button onClick={() => setWithToken(true)}>{t.clientToken}</Button>}
    </FrontPage>
  );
}

function Failure({ message, back }: { message: string | undefined; back?: string }) {
  const t = useMessages();
  return (
    <FrontPage title={t.failed}>
      {message && <Notice tone="danger">{message}</Notice>}
      <a href={back ?? '/profile'} className={buttonClass({ variant: 'secondary' })}>
        {t.tryAgain}
      </a>
    </FrontPage>
  );
}

/** The reason is signed, so that a link cannot put words of its own on this page. */
function FailedSignIn({ search }: { search: URLSearchParams }) {
  const query = useApi('GET /api/session/refusal', { query: { token: search.get('refusal') ?? '' } });
  const back = /^\/connect\/[\w.-]+/.exec(search.get('back') ?? '')?.[0];
  return (
    <Loaded query={query}>
      {({ message }) => <Failure message={message && errorText({ code: 'not_connected', message })} back={back} />}
    </Loaded>
  );
}

/** Where a caller who has not connected is sent. It stands outside the console, since a key alone has no session. */
export default function ConnectPage() {
  const { link = '' } = useParams();
  const [search] = useSearchParams();
  const session = useWatchedSession();
  if (link === 'failed') return <FailedSignIn search={search} />;
  if (search.has('connected')) return <Done />;
  return <Loaded query={session}>{({ user }) => <Opened key={user?.caller.id} link={link} user={user} />}</Loaded>;
}
