import { Ban, Bug, FlaskConical, Wrench } from 'lucide-react';
import { useState } from 'react';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { useAction } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Dialog, FormDialog } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/field.tsx';
import { useCommon } from '../ui/messages.ts';
import { Notice } from '../ui/states.tsx';
import { ValueViewer } from '../ui/value-viewer.tsx';
import { useMessages } from './messages.ts';
import { isUnfinished } from './run-status.tsx';
import { SaveToolDialog } from './save-tool-dialog.tsx';
import { useHasFile } from './use-has-file.ts';
import { useMayControl } from './use-may-control.ts';

interface RunDialogProps {
  params: { id: string };
  onClose(): void;
}

function CancelDialog({ params, onClose }: RunDialogProps) {
  const t = useMessages();
  const cancel = useAction('POST /api/runs/:id/cancel', {
    refresh: ['GET /api/runs/:id', 'GET /api/approvals'],
    onSuccess: onClose,
  });
  const footer = (
    <>
      <Button onClick={onClose}>{t.keepRunning}</Button>
      <Button type="submit" variant="danger" busy={cancel.isPending}>
        {t.cancelRun}
      </Button>
    </>
  );
  return (
    <Dialog
      size="sm"
      title={t.cancelTitle}
      description={t.cancelHint}
      footer={footer}
      onClose={onClose}
      onSubmit={() => cancel.mutate({ params })}
    />
  );
}

function SaveTestDialog({ params, onClose }: RunDialogProps) {
  const t = useMessages();
  const common = useCommon();
  const [name, setName] = useState('');
  const save = useAction('POST /api/runs/:id/test', { inlineError: true });
  if (save.data) {
    const { file, source, notes } = save.data;
    return (
      <Dialog
        size="lg"
        title={t.savedTest(file)}
        description={t.runTests}
        onClose={onClose}
        footer={
          <Button variant="primary" onClick={onClose}>
            {common.done}
          </Button>
        }
      >
        {notes.length > 0 && <Notice tone="warn">{notes.join('\n')}</Notice>}
        <ValueViewer label={file} value={source} className="max-h-96" />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title={t.saveAsTest}
      description={t.saveAsTestHint}
      action={common.save}
      busy={save.isPending}
      onClose={onClose}
      onSubmit={() => save.mutate({ params, body: { name: name.trim() || undefined } })}
    >
      <Field optional label={t.testName}>
        <Input value={name} onChange={(event) => setName(event.target.value)} />
      </Field>
      {save.error && <Notice tone="danger">{save.error.message}</Notice>}
    </FormDialog>
  );
}

export function RunActions({ run }: { run: RunRecord }) {
  const t = useMessages();
  const [dialog, setDialog] = useState<'cancel' | 'test' | 'tool'>();
  const canCancel = useMayControl(run) && isUnfinished(run.status);
  const hasFile = useHasFile(run);
  const canEditFile = useCan('editor') && hasFile && !run.requestShortened && !run.withheld;
  const hasOutcome = run.status === 'ok' || (run.status === 'error' && run.error?.code !== 'unknown_tool');
  const ranQuery = run.steps.some(({ status, insight }) => status === 'ok' && insight?.query !== undefined);
  const dialogProps = { params: { id: run.id }, onClose: () => setDialog(undefined) };
  return (
    <>
      {canCancel && (
        <Button icon={Ban} onClick={() => setDialog('cancel')}>
          {t.cancelRun}
        </Button>
      )}
      {canEditFile && hasOutcome && (
        <Button icon={FlaskConical} onClick={() => setDialog('test')}>
          {t.saveAsTest}
        </Button>
      )}
      {canEditFile && ranQuery && (
        <Button icon={Wrench} onClick={() => setDialog('tool')}>
          {t.saveAsTool}
        </Button>
      )}
      {canEditFile && (
        <LinkButton variant="primary" icon={Bug} to={`/servers/${run.server}?debug=${run.id}`}>
          {t.debugThis}
        </LinkButton>
      )}
      {dialog === 'cancel' && <CancelDialog {...dialogProps} />}
      {dialog === 'tool' && <SaveToolDialog {...dialogProps} />}
      {dialog === 'test' && <SaveTestDialog {...dialogProps} />}
    </>
  );
}
