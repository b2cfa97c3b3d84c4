import { Eye, Pencil, ShieldCheck, Wrench } from 'lucide-react';
import { useState } from 'react';
import { ROLES } from '../../../src/access/identity.ts';
import { useAction } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useSession } from '../session/use-session.ts';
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
  // Nobody may change their own role.
  const isOwn = useSession().data?.user?.caller.id === `user:${account?.id}`;
  const options = { inlineError: true, onSuccess: onClose };
  const create = useAction('POST /api/accounts', { ...options, refresh: ['GET /api/accounts'] });
  const change = useAction('PATCH /api/accounts/:email', {
    ...options,
    refresh: ['GET /api/accounts', 'GET /api/session'],
  });
  const { error, isPending } = account ? change : create;

  const { email, name } = values;
  const fields = { name, role, groups: groupsIn(values.groups), password: values.password || undefined };
  const [asOpened] = useState<Record<string, unknown>>(fields);

  function submit() {
    if (!account) return create.mutate({ body: { email, ...fields } });
    // Only what was changed here is sent, so that another admin's change to the rest is not undone.
    const changes = Object.entries(fields).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(asOpened[key]),
    );
    if (changes.length === 0) return onClose();
    change.mutate({ params: { email }, body: Object.fromEntries(changes) });
  }

  return (
    <FormDialog
      size="md"
      title={account?.email ?? t.newAccount}
      action={account ? common.save : common.create}
      busy={isPending}
      error={error && <Notice tone="danger">{error.message}</Notice>}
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
        disabled={isOwn}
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
    </FormDialog>
  );
}
