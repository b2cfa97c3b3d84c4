import { ListChecks, ShieldCheck, Wrench } from 'lucide-react';
import { useState } from 'react';
import { groupsIn } from '../access/groups.ts';
import { ApiError } from '../api/client.ts';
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
import { ToolPicker } from './tool-picker.tsx';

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
      <Dialog
        persistent
        size="sm"
        title={t.madeTitle(create.data.name)}
        description={t.madeHint}
        onClose={onClose}
        footer={done}
      >
        <CodeBlock text={create.data.key} />
      </Dialog>
    );
  }

  const patterns = linesOf(values.patterns);
  const setPatterns = (next: string[]): void => {
    set('patterns', next.join('\n'));
    create.reset();
  };
  const body = {
    name: values.name.trim(),
    email: values.email || undefined,
    groups: values.groups.trim() ? groupsIn(values.groups) : undefined,
    expiresIn: values.expiresIn || undefined,
    admin: reach === 'admin',
    allow: reach === 'chosen' ? patterns : undefined,
  };
  // Only a refusal of the patterns lists what is missing, and that one may be overruled.
  const missing =
    create.error instanceof ApiError ? (create.error.details?.missing as string[] | undefined) : undefined;
  const remedies = missing && (
    <>
      {missing.length > 0 && (
        <Button size="sm" onClick={() => setPatterns([...patterns, ...missing])}>
          {t.addMissing}
        </Button>
      )}
      <Button size="sm" onClick={() => create.mutate({ body })}>
        {t.keepPatterns}
      </Button>
    </>
  );
  return (
    <FormDialog
      size="md"
      title={t.newKey}
      action={common.create}
      busy={create.isPending}
      onClose={onClose}
      onSubmit={() => create.mutate({ body: { ...body, strict: true } })}
      error={
        create.error && (
          <Notice tone="danger" action={remedies}>
            {create.error.message}
          </Notice>
        )
      }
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
        <>
          <ToolPicker patterns={patterns} onChange={setPatterns} />
          <Field label={t.patterns} hint={t.patternsHint}>
            <Textarea
              required
              placeholder={'shop/*\nfiles/read_*'}
              className="font-mono text-xs"
              {...text('patterns')}
            />
          </Field>
        </>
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
    </FormDialog>
  );
}
