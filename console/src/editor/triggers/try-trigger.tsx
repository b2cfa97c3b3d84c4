import { Bug, ListChecks, Play } from 'lucide-react';
import { createContext, useContext } from 'react';
import { Link } from 'react-router';
import { api } from '../../api/client.ts';
import { useAction, useSingleMutation } from '../../api/hooks.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button, LinkButton } from '../../ui/button.tsx';
import { Field, Textarea } from '../../ui/field.tsx';
import { linkClass } from '../../ui/page.tsx';
import { Select } from '../../ui/select.tsx';
import { Notice } from '../../ui/states.tsx';
import { useEditor } from '../editor-context.ts';
import { useTriggerText } from './messages.ts';
import type { TriggerEvent } from './use-trigger-event.ts';

/** Opens Debug on this request for the tool with this key. */
export const DebugRequestContext = createContext<(key: string, request: string, trigger: string) => void>(() => {});

export function TryTrigger({ name, tried }: { name: string; tried: TriggerEvent }) {
  const text = useTriggerText();
  const format = useFormat();
  const { id, draft, state } = useEditor();
  const openDebug = useContext(DebugRequestContext);
  const { event } = tried;
  const unsaved = state.source !== state.base;
  const running = useAction('POST /api/triggers/:id/:name/run', { refresh: ['GET /api/runs'], inlineError: true });
  const debugging = useSingleMutation({
    async mutationFn() {
      running.reset();
      const body = { source: (await draft.final()).source, name, event: event ?? {} };
      return api('POST /api/editor/files/:id/trigger-call', { params: { id }, body });
    },
    onSuccess: ({ key, request }) => request && openDebug(key, request, name),
  });
  function runNow() {
    debugging.reset();
    running.mutate({ params: { id, name }, body: { event } });
  }
  const error = running.error ?? debugging.error;
  return (
    <>
      <Field label={text.tryIt} error={tried.text && !event ? text.notAnObject : undefined}>
        <Select
          value={tried.chosen}
          onChange={tried.choose}
          options={[
            { value: '', label: text.sample },
            ...tried.past.map((run) => ({ value: run.id, label: text.pastEvent(format.dayTime(run.startedAt)) })),
          ]}
        />
      </Field>
      <Textarea
        aria-label={text.event}
        data-own-undo
        spellCheck={false}
        className="-mt-2 max-h-48 font-mono text-xs"
        value={tried.text}
        onChange={({ target }) => tried.setText(target.value)}
      />
      <div className="flex flex-wrap gap-2">
        <Button size="sm" icon={Bug} busy={debugging.isPending} disabled={!event} onClick={() => debugging.mutate()}>
          {text.debug}
        </Button>
        <Button size="sm" icon={Play} busy={running.isPending} disabled={!event || unsaved} onClick={runNow}>
          {text.runNow}
        </Button>
        <LinkButton
          size="sm"
          variant="ghost"
          icon={ListChecks}
          to={`/runs?${new URLSearchParams({ caller: tried.caller })}`}
        >
          {text.executions}
        </LinkButton>
      </div>
      {unsaved && <p className="-mt-2 text-muted text-xs">{text.saveFirst}</p>}
      {error && (
        <Notice scrollsIntoView tone="danger">
          {error.message}
        </Notice>
      )}
      {debugging.data && !debugging.data.request && <Notice scrollsIntoView>{text.skipped}</Notice>}
      {running.data && (
        <Notice scrollsIntoView tone="ok">
          {text.started}{' '}
          <Link to={`/runs/${running.data.run}`} className={linkClass}>
            {text.openRun}
          </Link>
        </Notice>
      )}
    </>
  );
}
