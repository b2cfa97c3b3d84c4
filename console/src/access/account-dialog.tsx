import { Eye, Pencil, ShieldCheck, Wrench } from 'lucide-react';
import { useState } from 'react';
import { ROLES } from '../../../src/access/identity.ts';
import { useAction } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { ChoiceCards } from '../ui/choice-cards.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Notice } from '../ui/states.tsx';
import { useForm } from '../ui/use-form.ts';
import { groupsIn } from './groups.ts';
import { useMessages } from './messages.ts';

export type Account = ApiResult<'GET /api/accounts'>[number];

const ICONS = { caller: Wrench, viewer: Eye, editor: Pencil, admin: ShieldCheck };

/** Changes an account, or without one makes a new one. */
export function AccountDialog({ account, onClose }: { account?: Account; onClose(): void }) {
  const t = useMessages();
  const common = useCommon();
  const { roles } = useShellMessages();
  const [role, setRole] = useState(account?.role ?? 'caller');
  const { values, text } = useForm({
    email: account?.email ?? '',
    name: account?.name ?? '',
    groups: account?.groups.join(', ') ?? '',
    password: '',
  });
  const options = { inlineError: true, onSuccess: onClose };
  const create = useAction('POST /api/accounts', { ...options, refresh: ['GET /api/accounts'] });
  const change = useAction('PATCH /api/accounts/:email', {
    ...options,
    refresh: ['GET /api/accounts', 'GET /api/session'],
  });
  const { error, isPending } = account ? change : create;

  function submit() {
    const { email, name } = values;
    const body = { name, role, groups: groupsIn(values.groups), password: values.password || undefined };
    if (account) change.mutate({ params: { email }, body });
    else create.mutate({ body: { email, ...body } });
  }

  return (
    <FormDialog
      size="md"
      title={account?.email ?? t.newAccount}
      action={account ? common.save : common.create}
      busy={isPending}
      onClose={onClose}
      onSubmit={submit}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.email}>
          <Input inputMode="email" required disabled={!!account} {...text('email')} />
        </Field>
        <Field optional label={t.name}>
          <Input maxLength={100} {...text('name')} />
        </Field>
      </div>
      <ChoiceCards
        label={t.role}
        value={role}
        onChange={setRole}
        options={ROLES.map((value) => ({ value, icon: ICONS[value], label: roles[value], hint: t.roleHints[value] }))}
      />
      <div className="grid gap-4 sm:grid-cols-2">
        <Field optional label={t.groups} hint={t.groupsHint}>
          <Input {...text('groups')} />
        </Field>
        <Field
          optional
          label={account ? t.newPassword : t.password}
          hint={account ? t.newPasswordHint : t.passwordHint}
        >
          <Input type="password" autoComplete="new-password" minLength={10} {...text('password')} />
        </Field>
      </div>
      {error && <Notice tone="danger">{error.message}</Notice>}
    </FormDialog>
  );
}
