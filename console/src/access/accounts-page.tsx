import { Ban, CircleCheck, Ellipsis, Pencil, Plus, Trash2, Users } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { useAction, useApi } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { useSession } from '../session/use-session.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu.tsx';
import { useCommon } from '../ui/messages.ts';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { type Account, AccountDialog } from './account-dialog.tsx';
import { useMessages } from './messages.ts';

function AccountActions({ account, isOwn }: { account: Account; isOwn: boolean }) {
  const t = useMessages();
  const [open, setOpen] = useState<'edit' | 'remove'>();
  const change = useAction('PATCH /api/accounts/:email', { refresh: ['GET /api/accounts'] });
  const remove = useAction('DELETE /api/accounts/:email', { refresh: ['GET /api/accounts'] });
  const { email, disabled } = account;
  return (
    <>
      <Menu trigger={<Button variant="ghost" icon={Ellipsis} aria-label={t.actionsFor(email)} className="w-8 px-0" />}>
        <MenuItem icon={Pencil} onSelect={() => setOpen('edit')}>
          {t.edit}
        </MenuItem>
        <MenuItem
          icon={disabled ? CircleCheck : Ban}
          disabled={isOwn}
          onSelect={() => change.mutate({ params: { email }, body: { disabled: !disabled } })}
        >
          {disabled ? t.enable : t.disable}
        </MenuItem>
        <MenuSeparator />
        <MenuItem danger icon={Trash2} disabled={isOwn} onSelect={() => setOpen('remove')}>
          {t.remove}
        </MenuItem>
      </Menu>
      {open === 'edit' && <AccountDialog account={account} onClose={() => setOpen(undefined)} />}
      {open === 'remove' && (
        <FormDialog
          danger
          title={t.removeTitle(email)}
          description={t.removeHint}
          action={t.remove}
          busy={remove.isPending}
          onClose={() => setOpen(undefined)}
          onSubmit={() => remove.mutate({ params: { email } })}
        />
      )}
    </>
  );
}

function AccountRow({ account }: { account: Account }) {
  const t = useMessages();
  const { roles } = useShellMessages();
  const format = useFormat();
  const { id, email, name, role, groups, disabled, signedInAt } = account;
  const isOwn = useSession().data?.user?.caller.id === `user:${id}`;
  return (
    <Row>
      <Cell className="h-12 space-x-2">
        <Link to={`/runs?caller=user:${id}`} className="font-medium hover:underline">
          {name ?? email}
        </Link>
        {name && <span className="text-muted">{email}</span>}
        {isOwn && <Badge>{t.you}</Badge>}
      </Cell>
      <Cell className="space-x-1 whitespace-normal">
        <Badge tone={role === 'admin' ? 'accent' : 'neutral'}>{roles[role]}</Badge>
        {disabled && <Badge tone="warn">{t.disabled}</Badge>}
      </Cell>
      <Cell className="text-muted max-md:hidden" title={groups.join(', ')}>
        {groups.join(', ')}
      </Cell>
      <Cell className="text-muted max-md:hidden" title={signedInAt ? format.dateTime(signedInAt) : undefined}>
        {signedInAt ? format.relative(signedInAt) : t.never}
      </Cell>
      <Cell className="text-right">
        <AccountActions account={account} isOwn={isOwn} />
      </Cell>
    </Row>
  );
}

export default function AccountsPage() {
  const t = useMessages();
  const common = useCommon();
  const query = useApi('GET /api/accounts', {});
  const [creating, setCreating] = useState(false);
  const columns = [
    { label: t.name },
    { label: t.role, className: 'w-26 sm:w-44' },
    { label: t.groups, className: 'w-1/5 max-md:hidden' },
    { label: t.lastSignIn, className: 'w-34 max-md:hidden' },
    { label: common.actions, hideLabel: true, className: 'w-18' },
  ];
  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      {t.newAccount}
    </Button>
  );
  return (
    <Page title={t.accounts} actions={Boolean(query.data?.length) && create}>
      <Loaded query={query}>
        {(accounts) =>
          accounts.length === 0 ? (
            <EmptyState icon={Users} title={t.noAccounts} description={t.noAccountsHint}>
              {create}
            </EmptyState>
          ) : (
            <Table label={t.accounts} columns={columns} className="min-w-0">
              {accounts.map((account) => (
                <AccountRow key={account.id} account={account} />
              ))}
            </Table>
          )
        }
      </Loaded>
      {creating && <AccountDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
