import { history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { EditorView, keymap } from '@codemirror/view';
import { ExternalLink, Play, RotateCcw, Square, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import { isPlainObject, type PlainObject } from '../../../../src/base/plain-object.ts';
import type { Problem } from '../../../../src/definition/problems.ts';
import type { StepRecord } from '../../../../src/store/run-record.ts';
import { ApiError } from '../../api/client.ts';
import { OpenQuestions } from '../../approvals/open-questions.tsx';
import { useFormat } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button, IconButton, LinkButton } from '../../ui/button.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Select } from '../../ui/select.tsx';
import { Notice } from '../../ui/states.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { outcomeOf } from '../canvas/card-node.tsx';
import { CodeEditor } from '../code/code-editor.tsx';
import { nodeAt } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { useEditorText } from '../messages.ts';
import { ProblemList } from '../problem-list.tsx';
import { keyLabel } from '../shortcuts.ts';
import { ArgumentsForm } from './arguments-form.tsx';
import { exampleRequest } from './example-request.ts';
import { useDebugText } from './messages.ts';
import { Hint, NodeValues } from './node-values.tsx';
import type { Trace } from './run-trace.ts';
import { asJson, type Debugger } from './use-debugger.ts';

const JSON_TEXT = [json(), history(), keymap.of(historyKeymap), EditorView.lineWrapping];

function readRequest(text: string): PlainObject | undefined {
  try {
    const request: unknown = JSON.parse(text);
    return isPlainObject(request) ? request : undefined;
  } catch {
    return undefined;
  }
}

function RequestEditor({ debug: { tool, request, setRequest } }: { debug: Debugger }) {
  const text = useDebugText();
  const [chosen, setChosen] = useState<'form' | 'json'>('form');
  const parsed = useMemo(() => readRequest(request), [request]);
  const mode = parsed ? chosen : 'json';
  if (!tool) return null;
  const params = asMap(parsed?.params);
  return (
    <div data-own-undo className="flex w-[36%] shrink-0 flex-col border-r">
      <div className="flex items-center justify-between px-3 pt-3">
        <Segmented<'form' | 'json'>
          label={text.request}
          value={mode}
          onChange={setChosen}
          options={[
            { value: 'form', label: text.form },
            { value: 'json', label: 'JSON-RPC' },
          ]}
        />
        <IconButton
          size="sm"
          icon={RotateCcw}
          label={text.refill}
          onClick={() => setRequest(asJson(exampleRequest(tool.name, tool.input)))}
        />
      </div>
      {mode === 'json' ? (
        <CodeEditor
          label={text.request}
          value={request}
          onChange={setRequest}
          extensions={JSON_TEXT}
          className="mt-1 flex-1"
        />
      ) : (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <ArgumentsForm
            key={tool.key}
            schema={tool.input}
            value={asMap(params.arguments)}
            onChange={(args) => setRequest(asJson({ ...parsed, params: { ...params, arguments: args } }))}
          />
        </div>
      )}
    </div>
  );
}

function Refusal({ error }: { error: Error }) {
  const text = useDebugText();
  const { draft, flows } = useEditor();
  const problems = error instanceof ApiError ? (error.details?.problems as Problem[] | undefined) : undefined;
  return (
    <>
      <Notice tone="danger">{problems ? text.fixFirst : error.message}</Notice>
      {problems && <ProblemList problems={problems} onChoose={({ path }) => draft.select(nodeAt(flows, path))} />}
    </>
  );
}

interface DebugPanelProps {
  debug: Debugger;
  trace: Trace<StepRecord> | undefined;
  onClose(): void;
}

export function DebugPanel({ debug, trace, onClose }: DebugPanelProps) {
  const text = useDebugText();
  const { statuses } = useEditorText();
  const common = useCommon();
  const format = useFormat();
  const { run, readOnly } = useEditor();
  const { tool, tools, busy, refusal } = debug;
  return (
    <section aria-label={text.debug} className="flex h-[44%] min-h-56 shrink-0 flex-col border-t bg-surface">
      <header className="flex h-11 shrink-0 items-center gap-2 border-b px-3">
        <Select
          label={text.tool}
          placeholder={text.tool}
          className="h-7 w-48"
          value={tool?.key ?? ''}
          onChange={debug.choose}
          options={tools.map(({ key }) => ({ value: key, label: key }))}
        />
        <Button
          size="sm"
          variant="primary"
          icon={Play}
          busy={busy}
          disabled={!tool || readOnly || debug.stoppable}
          title={keyLabel('Mod+Enter')}
          onClick={debug.start}
        >
          {text.run}
        </Button>
        {debug.stoppable && (
          <Button size="sm" icon={Square} onClick={debug.stop}>
            {text.stop}
          </Button>
        )}
        <div role="status" className="ml-auto flex min-w-0 items-center gap-2 text-muted text-xs">
          {run && !busy && !refusal && (
            <>
              <Badge dot tone={outcomeOf(run.status).tone}>
                {statuses[run.status]}
              </Badge>
              {run.durationMs !== null && (
                <span className="whitespace-nowrap tabular-nums">{format.duration(run.durationMs)}</span>
              )}
              {!run.debug && run.version !== null && <span className="truncate">{text.recordedOn(run.version)}</span>}
              <LinkButton size="sm" variant="ghost" icon={ExternalLink} to={`/runs/${run.id}`} target="_blank">
                {text.record}
              </LinkButton>
            </>
          )}
        </div>
        <IconButton size="sm" icon={X} label={common.close} onClick={onClose} />
      </header>
      <div className="flex min-h-0 flex-1">
        <RequestEditor debug={debug} />
        <div className="flex min-w-0 flex-1 flex-col gap-2 overflow-y-auto p-3">
          {busy && !run ? (
            <Hint>{text.running}</Hint>
          ) : refusal ? (
            <Refusal error={refusal} />
          ) : run?.status === 'waiting' ? (
            <div data-own-undo className="contents">
              <OpenQuestions run={run} />
            </div>
          ) : run && trace ? (
            <NodeValues run={run} trace={trace} />
          ) : (
            <Hint>{tool ? text.beforeRun : text.noTools}</Hint>
          )}
        </div>
      </div>
    </section>
  );
}
