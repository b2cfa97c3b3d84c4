import { useState } from 'react';
import { toast } from 'sonner';
import { useAction, useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { OwnConnections } from '../credentials/own-connections.tsx';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session/use-session.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Fact, Page } from '../ui/page.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { useForm } from '../ui/use-form.ts';
import { Addresses } from './addresses.tsx';
import { useMessages } from './messages.ts';

function PasswordDialog({ onClose }: { onClose(): void }) {
  const t = useMessages();
  const common = useCommon();
  const { values, text } = useForm({ current: '', password: '' });
  const change = useAction('PUT /api/profile/password', {
    refresh: ['GET /api/profile'],
    inlineError: true,
    onSuccess() {
      toast.success(t.passwordChanged);
      onClose();
    },
  });
  return (
    <FormDialog
      title={t.changePassword}
      action={common.save}
      busy={change.isPending}
      onClose={onClose}
      onSubmit={() => change.mutate({ body: values })}
    >
      <Field label={t.currentPassword}>
        <Input type="password" autoComplete="current-password" required {...text('current')} />
      </Field>
      <Field label={t.newPassword} hint={t.ownPasswordHint}>
        <Input type="password" autoComplete="new-password" required minLength={10} {...text('password')} />
      </Field>
      {change.error && <Notice tone="danger">{change.error.message}</Notice>}
    </FormDialog>
  );
}

function Clients({ clients }: ApiResult<'GET /api/profile'>) {
  const t = useMessages();
  const common = useCommon();
  const format = useFormat();
  const disconnect = useAction('DELETE /api/profile/clients/:id', { refresh: ['GET /api/profile'] });
  if (clients.length === 0) return <p className="border-b px-5 py-4 text-muted">{t.noClients}</p>;
  const columns = [
    { label: t.client },
    { label: t.address, className: 'max-md:hidden' },
    { label: t.connected, className: 'w-34 max-md:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-32' },
  ];
  return (
    <Table label={t.client} columns={columns} className="min-w-0">
      {clients.map(({ id, name, returnsTo, resources, connectedAt }) => (
        <Row key={id}>
          <Cell className="h-12">
            <span className="font-medium">{name}</span>
            <span className="ml-2 text-muted">{returnsTo}</span>
          </Cell>
          <Cell className="font-mono text-xs max-md:hidden">{resources.join(', ')}</Cell>
          <Cell className="text-muted max-md:hidden" title={format.dateTime(connectedAt)}>
            {format.relative(connectedAt)}
          </Cell>
          <Cell className="text-right">
            <Button
              size="sm"
              aria-label={t.disconnectClient(name)}
              onClick={() => disconnect.mutate({ params: { id } })}
            >
              {t.disconnect}
            </Button>
          </Cell>
        </Row>
      ))}
    </Table>
  );
}

export default function ProfilePage() {
  const t = useMessages();
  const { roles } = useShellMessages();
  const user = useSession().data?.user;
  const query = useApi('GET /api/profile', {});
  const [changing, setChanging] = useState(false);
  const actions = query.data?.hasPassword && <Button onClick={() => setChanging(true)}>{t.changePassword}</Button>;
  return (
    <Page title={t.profile} actions={actions}>
      {user && (
        <dl className="flex shrink-0 flex-wrap gap-x-10 gap-y-3 border-b px-5 py-4">
          <Fact label={t.name}>{user.name}</Fact>
          {user.caller.email && <Fact label={t.email}>{user.caller.email}</Fact>}
          <Fact label={t.role}>{roles[user.role]}</Fact>
          {!!user.caller.groups?.length && (
            <Fact label={t.groups}>
              <span className="truncate">{user.caller.groups.join(', ')}</span>
            </Fact>
          )}
        </dl>
      )}
      <OwnConnections />
      <Loaded query={query}>{(profile) => <Clients {...profile} />}</Loaded>
      <Addresses />
      {changing && <PasswordDialog onClose={() => setChanging(false)} />}
    </Page>
  );
}
