import { useState } from 'react';
import type { Offer } from '../../../src/authoring/importers/query/arguments.ts';
import { useAction, useApi } from '../api/hooks.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Input, Textarea } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Notice } from '../ui/states.tsx';
import { ValueViewer } from '../ui/value-viewer.tsx';
import { useMessages } from './messages.ts';

function LiteralChoice({ literal, onChange }: { literal: Offer; onChange(literal: Offer): void }) {
  const t = useMessages();
  const label = (
    <code className="wrap-anywhere text-xs">
      <span className="text-muted">…{literal.before.slice(-24)}</span>
      {literal.text.slice(0, 80)}
    </code>
  );
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_7rem] sm:grid-cols-[minmax(0,1fr)_11rem] items-center gap-3">
      <Checkbox label={label} checked={literal.chosen} onChange={(chosen) => onChange({ ...literal, chosen })} />
      <Input
        aria-label={t.argumentFor(literal.number)}
        disabled={!literal.chosen}
        value={literal.name}
        onChange={(event) => onChange({ ...literal, name: event.target.value })}
      />
    </li>
  );
}

export function SaveToolDialog({ params, onClose }: { params: { id: string }; onClose(): void }) {
  const t = useMessages();
  const common = useCommon();
  const said = useServerMessages();
  const offer = useApi('GET /api/runs/:id/literals', { params });
  const save = useAction('POST /api/runs/:id/tool', { inlineError: true, refresh: ['GET /api/servers'] });
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const [edited, setEdited] = useState<Offer[]>();
  if (save.data) {
    const { server, tool, source, test, notes } = save.data;
    const footer = (
      <>
        <LinkButton to={`/servers/${server}`}>{t.openServerFile}</LinkButton>
        <Button variant="primary" onClick={onClose}>
          {common.done}
        </Button>
      </>
    );
    return (
      <Dialog size="lg" title={t.savedTool(tool)} onClose={onClose} footer={footer}>
        {notes.length > 0 && <Notice tone="warn">{said.text(notes.join('\n'))}</Notice>}
        <ValueViewer label={`servers/${server}.yaml`} value={source} className="max-h-64" />
        <ValueViewer label={test.file ?? t.itsTest} value={test.source} className="max-h-64" />
      </Dialog>
    );
  }

  const literals = edited ?? offer.data?.literals ?? [];
  const change = (next: Offer) => setEdited(literals.map((each) => (each.number === next.number ? next : each)));
  const chosen = literals
    .filter((each) => each.chosen)
    .map((each) => ({ literal: each.number, name: each.name.trim() }));
  const refusal = offer.data?.refusal;
  const error = refusal ? said.error({ code: 'forbidden', message: refusal }) : (offer.error ?? save.error)?.message;
  return (
    <FormDialog
      size="lg"
      title={t.saveAsTool}
      description={t.saveAsToolHint}
      action={common.save}
      busy={save.isPending}
      disabled={!offer.data || !!refusal || !name.trim()}
      error={error && <Notice tone="danger">{error}</Notice>}
      onClose={onClose}
      onSubmit={() => save.mutate({ params, body: { name: name.trim(), description, arguments: chosen } })}
    >
      <Field label={t.toolName}>
        <Input value={name} placeholder="top_customers" onChange={(event) => setName(event.target.value)} />
      </Field>
      <Field optional label={t.toolDescription}>
        <Textarea rows={2} value={description} onChange={(event) => setDescription(event.target.value)} />
      </Field>
      {offer.data && <ValueViewer label="SQL" value={offer.data.sql} className="max-h-40" />}
      {literals.length > 0 && (
        <fieldset>
          <legend className="mb-1.5 font-medium text-xs">{t.chooseLiterals}</legend>
          <ul className="flex flex-col gap-1.5">
            {literals.map((literal) => (
              <LiteralChoice key={literal.number} literal={literal} onChange={change} />
            ))}
          </ul>
        </fieldset>
      )}
    </FormDialog>
  );
}
