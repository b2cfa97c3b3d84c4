import { type FormEvent, useState } from 'react';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { Button, buttonClass } from '../ui/button.tsx';
import { CodeBlock } from '../ui/copy-button.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { useForm } from '../ui/use-form.ts';
import { FrontPage } from './front-page.tsx';
import { useMessages } from './messages.ts';
import { linkError } from './sign-in-link.ts';

function SignInForm({ withKey }: { withKey: boolean }) {
  const t = useMessages();
  const { values, text } = useForm({ key: '', email: '', password: '' });
  const signIn = useAction('POST /api/session', { refresh: ['GET /api/session'], inlineError: true });
  const error = signIn.error?.message;

  function submit(event: FormEvent) {
    event.preventDefault();
    const { key, email, password } = values;
    signIn.mutate({ body: withKey ? { key: key.trim() } : { email, password } });
  }

  return (
    <form onSubmit={submit} className="flex flex-col gap-4">
      {withKey ? (
        <Field label={t.key} error={error}>
          <Input type="password" required autoFocus {...text('key')} />
        </Field>
      ) : (
        <>
          <Field label={t.email}>
            <Input inputMode="email" autoComplete="username" required autoFocus {...text('email')} />
          </Field>
          <Field label={t.password}>
            <Input type="password" autoComplete="current-password" required {...text('password')} />
          </Field>
          {error && <Notice tone="danger">{error}</Notice>}
        </>
      )}
      <Button type="submit" variant="primary" busy={signIn.isPending}>
        {t.signIn}
      </Button>
    </form>
  );
}

function Ways({ password, provider, lead }: ApiResult<'GET /api/session/ways'> & { lead?: string }) {
  const t = useMessages();
  const hasAccounts = password || provider !== null;
  const [withKey, setWithKey] = useState(!hasAccounts);
  const returnTo = new URLSearchParams({ returnTo: location.pathname + location.search });
  const footer = (
    <>
      {withKey && <p className="text-muted text-xs">{t.noKey}</p>}
      {withKey && <CodeBlock text="patchbay keys create me --admin" />}
      {hasAccounts && (
        <Button variant="ghost" size="sm" className="self-center" onClick={() => setWithKey(!withKey)}>
          {withKey ? t.useAccount : t.useKey}
        </Button>
      )}
    </>
  );
  return (
    <FrontPage title={t.title} lead={lead ?? (withKey && t.lead)} footer={footer}>
      {linkError() && <Notice tone="danger">{linkError()}</Notice>}
      {provider && !withKey && (
        <a
          href={`/api/session/oidc?${returnTo}`}
          className={buttonClass({ variant: password ? 'secondary' : 'primary' })}
        >
          {t.continueWith(provider)}
        </a>
      )}
      {provider && password && !withKey && (
        <p className="flex items-center gap-3 text-muted text-xs before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
          {t.or}
        </p>
      )}
      {(withKey || password) && <SignInForm key={String(withKey)} withKey={withKey} />}
    </FrontPage>
  );
}

/** Shown in place of any view until someone is signed in, so the address that they came for is kept. */
export function SignInPage({ lead }: { lead?: string }) {
  return <Loaded query={useApi('GET /api/session/ways', {})}>{(ways) => <Ways {...ways} lead={lead} />}</Loaded>;
}
