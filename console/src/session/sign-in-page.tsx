import { type FormEvent, useState } from 'react';
import { useAction } from '../api/hooks.ts';
import { PreferencesMenu } from '../shell/preferences-menu.tsx';
import icon from '../theme/icon.svg';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/copy-button.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Card } from '../ui/page.tsx';
import { Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { linkError } from './sign-in-link.ts';

/** Shown in place of any view until someone is signed in, so the address that they came for is kept. */
export function SignInPage() {
  const t = useMessages();
  const [key, setKey] = useState('');
  const signIn = useAction('POST /api/session', { refresh: ['GET /api/session'], inlineError: true });

  function submit(event: FormEvent) {
    event.preventDefault();
    signIn.mutate({ body: { key: key.trim() } });
  }

  return (
    <main className="flex min-h-dvh flex-col items-center px-4 pt-[14vh] pb-8">
      <title>{t.title}</title>
      <div className="absolute top-3 right-3">
        <PreferencesMenu />
      </div>
      <img src={icon} alt="" className="size-11" />
      <h1 className="mt-5 font-semibold text-xl tracking-tight">{t.title}</h1>
      <p className="mt-1.5 max-w-xs text-balance text-center text-muted">{t.lead}</p>
      <Card className="mt-7 flex w-full max-w-sm flex-col gap-4 rounded-xl p-6">
        {linkError() && <Notice tone="danger">{linkError()}</Notice>}
        <form onSubmit={submit} className="flex flex-col gap-4">
          <Field label={t.key} error={signIn.error?.message}>
            <Input type="password" required autoFocus value={key} onChange={(event) => setKey(event.target.value)} />
          </Field>
          <Button type="submit" variant="primary" busy={signIn.isPending}>
            {t.signIn}
          </Button>
        </form>
      </Card>
      <div className="mt-6 flex w-full max-w-sm flex-col gap-2">
        <p className="text-muted text-xs">{t.noKey}</p>
        <CodeBlock text="patchbay keys create me --admin" />
      </div>
    </main>
  );
}
