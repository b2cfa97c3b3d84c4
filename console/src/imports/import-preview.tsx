import { useState } from 'react';
import { toast } from 'sonner';
import type { FileChanges } from '../../../src/authoring/importers/update/merge-file.ts';
import { ApiError } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import type { ApiInput, ApiResult } from '../api/types.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Input } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { LASTING } from '../ui/toast-options.ts';
import { ValueViewer } from '../ui/value-viewer.tsx';
import { useMessages } from './messages.ts';

export type ImportSource = ApiInput<'POST /api/imports'>['body']['from'];

interface PreviewProps {
  from: ImportSource;
  preview: ApiResult<'POST /api/imports/preview'>;
  onBack(): void;
  onClose(): void;
}

function Changes({ id, changes }: { id: string; changes: FileChanges }) {
  const t = useMessages();
  const lines = (Object.keys(changes) as (keyof FileChanges)[])
    .filter((kind) => changes[kind].length > 0)
    .map((kind) => `${t.changes[kind]}: ${changes[kind].join(', ')}`);
  return <ValueViewer label={t.changesIn(id)} value={lines.join('\n') || t.upToDate} className="max-h-40" />;
}

export function ImportPreview({ from, preview: first, onBack, onClose }: PreviewProps) {
  const t = useMessages();
  const said = useServerMessages();
  const [{ preview, update }, show] = useState({ preview: first, update: false });
  const again = useAction('POST /api/imports/preview', {
    inlineError: true,
    onSuccess: (next, { body }) => show({ preview: next, update: Boolean(body.update) }),
  });
  const { servers, notes, skipped, replaces } = preview;
  const [secrets, setSecrets] = useState<Record<string, string>>({});
  const [overwrite, setOverwrite] = useState(false);
  const kept = preview.secrets.filter(({ hasValue }) => hasValue).map(({ name }) => name);
  const save = useAction('POST /api/imports', {
    refresh: ['GET /api/servers', 'GET /api/activity'],
    inlineError: true,
    onSuccess(saved) {
      toast.success(t.imported(saved.servers.length));
      // Only saving finds out which keys and clients of an earlier server with this id have ended.
      for (const note of saved.notes.filter((each) => !notes.includes(each))) toast.warning(said.text(note), LASTING);
      onClose();
    },
  });
  const error = again.error ?? save.error;

  function submit() {
    again.reset();
    // A conflict means that a file has appeared since the preview, which must then offer to merge or replace it.
    const onError = (failure: Error) =>
      failure instanceof ApiError && failure.code === 'conflict' && again.mutate({ body: { from, update } });
    save.mutate({ body: { from, secrets, overwrite: overwrite && !update, update } }, { onError });
  }

  function merge() {
    save.reset();
    again.mutate({ body: { from, update: true } });
  }

  const footer = (
    <>
      <Button disabled={save.isPending} onClick={onBack}>
        {t.back}
      </Button>
      <Button
        type="submit"
        variant="primary"
        busy={save.isPending}
        disabled={again.isPending || servers.length === 0 || (replaces.length > 0 && !overwrite)}
      >
        {t.importServers(servers.length)}
      </Button>
    </>
  );
  return (
    <Dialog
      size="lg"
      title={t.title}
      description={from.kind === 'mcp' && t.startsServices}
      unsaved
      persistent={save.isPending}
      error={error && <Notice tone="danger">{error.message}</Notice>}
      footer={footer}
      onClose={onClose}
      onSubmit={submit}
    >
      {replaces.length > 0 && (
        <Notice tone="warn">
          <p className="mb-1">{`${t.exists}: ${replaces.join(', ')}`}</p>
          {replaces.some((name) => name.endsWith('.yaml')) && (
            <Button size="sm" className="mb-2" busy={again.isPending} onClick={merge}>
              {t.merge}
            </Button>
          )}
          <Checkbox label={t.overwrite} checked={overwrite} onChange={setOverwrite} />
        </Notice>
      )}
      {notes.length > 0 && <Notice>{said.text(notes.join('\n'))}</Notice>}
      {servers.map(({ id, changes }) => changes && <Changes key={id} id={id} changes={changes} />)}
      {servers.map(({ id, source, tools }) => (
        <ValueViewer
          key={id}
          label={`servers/${id}.yaml${tools === undefined ? '' : ` · ${t.tools(tools)}`}`}
          value={source}
          className="max-h-72"
        />
      ))}
      {skipped.length > 0 && (
        <ValueViewer
          label={t.skipped(skipped.length)}
          value={skipped.map(({ what, reason }) => `${what}: ${said.text(reason)}`).join('\n')}
          className="max-h-40"
        />
      )}
      {kept.length > 0 && <p className="text-muted text-xs">{t.secretsKept(kept.join(', '))}</p>}
      {preview.secrets
        .filter(({ hasValue }) => !hasValue)
        .map(({ name }) => (
          <Field key={name} optional label={name} hint={t.secretHint}>
            <Input
              type="password"
              autoComplete="new-password"
              value={secrets[name] ?? ''}
              onChange={(event) => setSecrets({ ...secrets, [name]: event.target.value })}
            />
          </Field>
        ))}
    </Dialog>
  );
}
