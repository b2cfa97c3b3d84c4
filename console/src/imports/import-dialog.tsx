import { BookOpen, Database, FileBraces, Globe } from 'lucide-react';
import { useState } from 'react';
import { useAction } from '../api/hooks.ts';
import { useServerId } from '../servers/server-id.tsx';
import { ChoiceCards } from '../ui/choice-cards.tsx';
import { FormDialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Input } from '../ui/field.tsx';
import { Notice } from '../ui/states.tsx';
import { useForm } from '../ui/use-form.ts';
import { type Document, DocumentField } from './document-field.tsx';
import { ImportPreview, type ImportSource } from './import-preview.tsx';
import { useMessages } from './messages.ts';

const KINDS = [
  { value: 'openapi', icon: Globe },
  { value: 'database', icon: Database },
  { value: 'documents', icon: BookOpen },
  { value: 'mcp', icon: FileBraces },
] as const;

const listOf = (text: string): string[] =>
  text
    .split(/[,，]/)
    .map((name) => name.trim())
    .filter(Boolean);

export default function ImportDialog({ onClose }: { onClose(): void }) {
  const t = useMessages();
  const [kind, setKind] = useState<ImportSource['kind']>('openapi');
  const [document, setDocument] = useState<Document>({ text: '' });
  const [config, setConfig] = useState<Document>({ text: '' });
  const [personal, setPersonal] = useState(false);
  const [readOnly, setReadOnly] = useState(false);
  const [write, setWrite] = useState(false);
  const [explore, setExplore] = useState(false);
  const [createReader, setCreateReader] = useState(false);
  const { values, text } = useForm({
    baseUrl: '',
    tags: '',
    patterns: '',
    exclude: '',
    auth: '',
    source: '',
    folder: '',
    tables: '',
    hide: '',
    allowColumns: '',
  });
  const { id, isValid, field } = useServerId(kind === 'database' ? 'db' : kind === 'documents' ? 'docs' : 'api', {
    mayExist: true,
  });
  const preview = useAction('POST /api/imports/preview', { inlineError: true });

  const isUrl = values.source.includes('://');
  const sources: { [Source in ImportSource as Source['kind']]: Source } = {
    openapi: {
      kind: 'openapi',
      id,
      document: document.text,
      baseUrl: values.baseUrl || undefined,
      tags: listOf(values.tags),
      patterns: listOf(values.patterns),
      exclude: listOf(values.exclude),
      readOnly,
      auth: values.auth.trim() || undefined,
      personal: personal || undefined,
    },
    database: {
      kind: 'database',
      id,
      source: values.source.trim(),
      allowColumns: listOf(values.allowColumns),
      ...(explore
        ? { explore, hide: listOf(values.hide), createReader: isUrl && createReader }
        : { tables: listOf(values.tables), write }),
    },
    documents: { kind: 'documents', id, folder: values.folder.trim() },
    mcp: { kind: 'mcp', text: config.text },
  };
  const from = sources[kind];
  if (preview.isSuccess) {
    // The form may have changed while the preview was on its way, and only what was shown may be imported.
    const shown = preview.variables.body.from;
    return <ImportPreview from={shown} preview={preview.data} onBack={preview.reset} onClose={onClose} />;
  }
  return (
    <FormDialog
      size="lg"
      title={t.title}
      description={t.lead}
      action={t.preview}
      unsaved={[document.text, config.text, ...Object.values(values)].some(Boolean)}
      busy={preview.isPending}
      disabled={kind !== 'mcp' && !isValid}
      error={preview.error && <Notice tone="danger">{preview.error.message}</Notice>}
      onClose={onClose}
      onSubmit={() => preview.mutate({ body: { from } })}
    >
      <ChoiceCards
        label={t.from}
        value={kind}
        onChange={(next) => {
          setKind(next);
          preview.reset();
        }}
        options={KINDS.map((option) => ({
          ...option,
          label: t.kinds[option.value][0],
          hint: t.kinds[option.value][1],
        }))}
      />
      {kind === 'openapi' && (
        <>
          <DocumentField
            label={t.document}
            hint={t.documentHint}
            placeholder="https://api.example.com/openapi.json"
            value={document}
            onChange={setDocument}
          />
          <div className="grid gap-4 sm:grid-cols-2">
            {field}
            <Field optional label={t.baseUrl} hint={t.baseUrlHint}>
              <Input type="url" {...text('baseUrl')} />
            </Field>
            <Field optional label={t.tags} hint={t.tagsHint}>
              <Input {...text('tags')} />
            </Field>
            <Field optional label={t.patterns} hint={t.listHint}>
              <Input {...text('patterns')} />
            </Field>
            <Field optional label={t.exclude} hint={t.excludeHint}>
              <Input {...text('exclude')} />
            </Field>
            <Field optional label={t.auth} hint={t.authHint}>
              <Input {...text('auth')} />
            </Field>
          </div>
          <Checkbox label={t.readOnly} checked={readOnly} onChange={setReadOnly} />
          <Checkbox label={t.personal} checked={personal} onChange={setPersonal} />
        </>
      )}
      {kind === 'database' && (
        <>
          <Field label={t.database} hint={t.databaseHint}>
            <Input
              required
              spellCheck={false}
              placeholder="./shop.db"
              className="font-mono text-xs"
              {...text('source')}
            />
          </Field>
          <Checkbox label={t.explore} checked={explore} onChange={setExplore} />
          <div className="grid gap-4 sm:grid-cols-2">
            {field}
            <Field optional label={explore ? t.hide : t.tables} hint={explore ? t.hideHint : t.listHint}>
              <Input {...text(explore ? 'hide' : 'tables')} />
            </Field>
          </div>
          <Field optional label={t.allowColumns} hint={t.allowColumnsHint}>
            <Input {...text('allowColumns')} />
          </Field>
          {!explore && <Checkbox label={t.write} checked={write} onChange={setWrite} />}
          {explore && isUrl && <Checkbox label={t.createReader} checked={createReader} onChange={setCreateReader} />}
        </>
      )}
      {kind === 'documents' && (
        <>
          <Field label={t.folder} hint={t.folderHint}>
            <Input
              required
              spellCheck={false}
              placeholder="./handbook"
              className="font-mono text-xs"
              {...text('folder')}
            />
          </Field>
          {field}
        </>
      )}
      {kind === 'mcp' && (
        <DocumentField
          label={t.config}
          hint={t.configHint}
          placeholder={'{ "mcpServers": { … } }'}
          value={config}
          onChange={setConfig}
        />
      )}
    </FormDialog>
  );
}
