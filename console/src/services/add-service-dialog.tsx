import { Globe, SquareTerminal } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useAction } from '../api/hooks.ts';
import { useServerId } from '../servers/server-id.tsx';
import { ChoiceCards } from '../ui/choice-cards.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Field, Input, Textarea } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { linesOf, useForm } from '../ui/use-form.ts';
import { useMessages } from './messages.ts';

const CODE = { className: 'font-mono text-xs', spellCheck: false };

/** `undefined` when a line has no name before the separator. */
function pairsOf(text: string, separator: string): Record<string, string> | undefined {
  const pairs = linesOf(text).map((line) => {
    const at = line.indexOf(separator);
    return [line.slice(0, Math.max(0, at)).trim(), line.slice(at + 1).trim()];
  });
  return pairs.every(([name]) => name) ? Object.fromEntries(pairs) : undefined;
}

export function AddServiceDialog({ onClose }: { onClose(): void }) {
  const t = useMessages();
  const navigate = useNavigate();
  const [way, setWay] = useState<'command' | 'url'>('command');
  const { values, text } = useForm({ name: '', command: '', args: '', env: '', url: '', headers: '' });
  const { id, isValid, field } = useServerId(values.name);
  const add = useAction('POST /api/services', {
    refresh: ['GET /api/servers'],
    inlineError: true,
    onSuccess: (_, { body }) => navigate(`/services/${body.id}`),
  });
  const pairs = way === 'command' ? pairsOf(values.env, '=') : pairsOf(values.headers, ':');
  const service =
    way === 'command'
      ? { command: values.command.trim(), args: linesOf(values.args), env: pairs }
      : { url: values.url.trim(), headers: pairs };
  return (
    <FormDialog
      size="md"
      title={t.add}
      description={t.addHint}
      action={t.add}
      busy={add.isPending}
      disabled={!isValid || !pairs}
      error={add.error && <Notice tone="danger">{add.error.message}</Notice>}
      onClose={onClose}
      onSubmit={() => add.mutate({ body: { id, name: values.name, service } })}
    >
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.name}>
          <Input required {...text('name')} />
        </Field>
        {field}
      </div>
      <ChoiceCards
        label={t.way}
        value={way}
        onChange={setWay}
        options={[
          { value: 'command', icon: SquareTerminal, label: t.byCommand, hint: t.byCommandHint },
          { value: 'url', icon: Globe, label: t.byUrl, hint: t.byUrlHint },
        ]}
      />
      {way === 'command' ? (
        <>
          <Field label={t.program}>
            <Input required placeholder="npx" {...CODE} {...text('command')} />
          </Field>
          <Field optional label={t.arguments} hint={t.argumentsHint}>
            <Textarea placeholder={'-y\n@modelcontextprotocol/server-filesystem\n./docs'} {...CODE} {...text('args')} />
          </Field>
          <Field optional label={t.variables} hint={t.variablesHint} error={!pairs && t.variablesHint}>
            <Textarea rows={2} {...CODE} {...text('env')} />
          </Field>
        </>
      ) : (
        <>
          <Field label={t.url}>
            <Input required type="url" placeholder="https://example.com/mcp" {...CODE} {...text('url')} />
          </Field>
          <Field optional label={t.headers} hint={t.headersHint} error={!pairs && t.headersHint}>
            <Textarea rows={2} placeholder="Authorization: Bearer …" {...CODE} {...text('headers')} />
          </Field>
        </>
      )}
    </FormDialog>
  );
}
