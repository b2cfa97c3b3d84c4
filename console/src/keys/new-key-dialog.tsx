import { ListChecks, ShieldCheck, Wrench } from 'lucide-react';
import { useState } from 'react';
import { groupsIn } from '../access/groups.ts';
import { useAction } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { ChoiceCards } from '../ui/choice-cards.tsx';
import { CodeBlock } from '../ui/copy-button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Field, Input, Textarea } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Select } from '../ui/select.tsx';
import { Notice } from '../ui/states.tsx';
import { linesOf, useForm } from '../ui/use-form.ts';
import { useMessages } from './messages.ts';

export function NewKeyDialog({ onClose }: { onClose(): void }) {
  const t = useMessages();
  const common = useCommon();
  const { values, set, text } = useForm({ name: '', email: '', patterns: '', groups: '', expiresIn: '' });
  const [reach, setReach] = useState<'all' | 'chosen' | 'admin'>('all');
  const create = useAction('POST /api/keys', { refresh: ['GET /api/keys'], inlineError: true });

  if (create.data) {
    const done = (
      <Button variant="primary" onClick={onClose}>
        {common.done}
      </Button>
    );
    return (
      <Dialog size="sm" title={t.madeTitle(create.data.name)} description={t.madeHint} onClose={onClose} footer={done}>
        <CodeBlock text={create.data.key} />
      </Dialog>
    );
  }

  const body = {
    name: values.name.trim(),
    email: values.email || undefined,
    groups: values.groups.trim() ? groupsIn(values.groups) : undefined,
    expiresIn: values.expiresIn || undefined,
    admin: reach === 'admin',
    allow: reach === 'chosen' ? linesOf(values.patterns) : undefined,
  };
  return (
    <FormDialog
      size="md"
      title={t.newKey}
      action={common.create}
      busy={create.isPending}
      onClose={onClose}
      onSubmit={() => create.mutate({ body })}
    >
      <Field label={t.name} hint={t.nameHint}>
        <Input required maxLength={64} {...text('name')} />
      </Field>
      <ChoiceCards
        label={t.reach}
        value={reach}
        onChange={setReach}
        options={[
          { value: 'all', icon: Wrench, label: t.everyTool, hint: t.everyToolHint },
          { value: 'chosen', icon: ListChecks, label: t.chosen, hint: t.chosenHint },
          { value: 'admin', icon: ShieldCheck, label: t.admin, hint: t.adminHint },
        ]}
      />
      {reach === 'chosen' && (
        <Field label={t.patterns} hint={t.patternsHint}>
          <Textarea required placeholder={'shop/*\nfiles/read_*'} className="font-mono text-xs" {...text('patterns')} />
        </Field>
      )}
      <div className="grid gap-4 sm:grid-cols-3">
        <Field optional label={t.email} hint={t.emailHint}>
          <Input type="email" {...text('email')} />
        </Field>
        <Field optional label={t.groups} hint={t.groupsHint}>
          <Input {...text('groups')} />
        </Field>
        <Field label={t.expires}>
          <Select
            value={values.expiresIn}
            onChange={(chosen) => set('expiresIn', chosen)}
            options={[
              { value: '', label: t.never },
              ...[7, 30, 90, 365].map((days) => ({ value: `${days}d`, label: t.inDays(days) })),
            ]}
          />
        </Field>
      </div>
      {create.error && <Notice tone="danger">{create.error.message}</Notice>}
    </FormDialog>
  );
}
