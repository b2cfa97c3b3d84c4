import { useState } from 'react';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { useForm } from '../ui/use-form.ts';
import { useMessages } from './messages.ts';

type Own = ApiResult<'GET /api/me/credentials'>[number];

function TokenDialog({ own, onClose }: { own: Own; onClose(): void }) {
  const t = useMessages();
  const { values, text } = useForm({ token: '' });
  const paste = useAction('PUT /api/me/credentials/:server/:connection', {
    refresh: ['GET /api/me/credentials'],
    inlineError: true,
    onSuccess: onClose,
  });
  const { server, connection } = own;
  return (
    <FormDialog
      title={t.titleOf(own.serverName)}
      action={t.connect}
      busy={paste.isPending}
      onClose={onClose}
      onSubmit={() => paste.mutate({ params: { server, connection }, body: values })}
    >
      <Field label={t.token} hint={t.tokenHint(own.origin)} error={paste.error?.message}>
        <Input type="password" autoComplete="off" required {...text('token')} />
      </Field>
    </FormDialog>
  );
}

function OwnConnection({ own }: { own: Own }) {
  const t = useMessages();
  const format = useFormat();
  const [pasting, setPasting] = useState(false);
  const { server, serverName, connection, origin, method, connected, refused, connectedAt } = own;
  const [params, name] = [{ server, connection }, `${server}/${connection}`];
  const signIn = useAction('POST /api/me/credentials/:server/:connection/oauth', {
    onSuccess: ({ url }) => location.assign(url),
  });
  const disconnect = useAction('DELETE /api/me/credentials/:server/:connection', {
    refresh: ['GET /api/me/credentials'],
  });
  const action = connectedAt ? t.reconnect : t.connect;
  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-2 py-2.5">
      <div className="wrap-anywhere min-w-48 flex-1">
        <span className="font-medium">{serverName}</span>
        <span className="ml-2 text-muted">{connection}</span>
        <span className="block font-mono text-muted text-xs">{origin}</span>
      </div>
      <Badge
        dot
        tone={refused ? 'danger' : connected ? 'ok' : 'neutral'}
        title={connectedAt ? format.dateTime(connectedAt) : undefined}
      >
        {refused ? t.refused : connected ? t.connected : t.notConnected}
      </Badge>
      <Button
        size="sm"
        variant={connected ? 'secondary' : 'primary'}
        aria-label={t.actionOn(action, name)}
        busy={signIn.isPending}
        onClick={() => (method === 'oauth' ? signIn.mutate({ params }) : setPasting(true))}
      >
        {action}
      </Button>
      {connectedAt && (
        <Button size="sm" aria-label={t.actionOn(t.disconnect, name)} onClick={() => disconnect.mutate({ params })}>
          {t.disconnect}
        </Button>
      )}
      {pasting && <TokenDialog own={own} onClose={() => setPasting(false)} />}
    </li>
  );
}

/** The part of My account for connections that take each caller's own credential. Without any, it shows nothing. */
export function OwnConnections() {
  const t = useMessages();
  const { data, error } = useApi('GET /api/me/credentials', {});
  // A list that was loaded stays, or a failed refresh would close the dialog that a token is being typed into.
  if (error && !data) return <Notice tone="danger">{error.message}</Notice>;
  if (!data?.length) return null;
  return (
    <section aria-label={t.yours} className="shrink-0 border-b px-5 pt-4 pb-1.5">
      <h2 className="font-semibold">{t.yours}</h2>
      <p className="mt-0.5 text-muted">{t.yoursHint}</p>
      <ul className="mt-1 divide-y">
        {data.map((own) => (
          <OwnConnection key={`${own.server}/${own.connection}`} own={own} />
        ))}
      </ul>
    </section>
  );
}
