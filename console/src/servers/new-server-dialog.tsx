import { BellRing, Braces, Database, Globe, Mail, SquareDashed } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useAction } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { ChoiceCards } from '../ui/choice-cards.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Notice } from '../ui/states.tsx';
import { useMessages } from './messages.ts';
import { useServerId } from './server-id.tsx';
import type { Server } from './use-servers.ts';

const TEMPLATES = [
  { value: 'blank', icon: SquareDashed },
  { value: 'http', icon: Globe, readsEnv: true },
  { value: 'sql', icon: Database, readsEnv: true },
  { value: 'code', icon: Braces },
  { value: 'report', icon: Mail, readsEnv: true },
  { value: 'slack', icon: BellRing, readsEnv: true },
  { value: 'feishu', icon: BellRing, readsEnv: true },
  { value: 'dingtalk', icon: BellRing, readsEnv: true },
] as const;

export function NewServerDialog({ copyOf, onClose }: { copyOf?: Server; onClose(): void }) {
  const t = useMessages();
  const common = useCommon();
  const navigate = useNavigate();
  const [name, setName] = useState(copyOf ? t.copyName(copyOf.name) : '');
  const [template, setTemplate] = useState<(typeof TEMPLATES)[number]['value']>('blank');
  const { id, isValid, field } = useServerId(name);
  // Only an admin may add a connection that reads a variable.
  const isAdmin = useCan('admin');
  const offered = TEMPLATES.filter((option) => isAdmin || !('readsEnv' in option));
  const create = useAction('POST /api/servers', {
    refresh: ['GET /api/servers'],
    inlineError: true,
    onSuccess: () => navigate(`/servers/${id}`),
  });
  return (
    <FormDialog
      size="md"
      title={copyOf ? t.duplicateTitle(copyOf.name) : t.newServer}
      description={t.newHint}
      action={common.create}
      busy={create.isPending}
      disabled={!isValid}
      error={create.error && <Notice tone="danger">{create.error.message}</Notice>}
      onClose={onClose}
      onSubmit={() => create.mutate({ body: { id, name, from: copyOf ? { copyOf: copyOf.id } : { template } } })}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.name}>
          <Input required value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        {field}
      </div>
      {!copyOf && (
        <ChoiceCards
          label={t.startFrom}
          value={template}
          onChange={setTemplate}
          options={offered.map((option) => ({
            ...option,
            label: t.templates[option.value][0],
            hint: t.templates[option.value][1],
          }))}
        />
      )}
    </FormDialog>
  );
}
