import { history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { EditorView, keymap } from '@codemirror/view';
import { RotateCcw } from 'lucide-react';
import { useMemo, useState } from 'react';
import { writeJson } from '../../../../src/base/exact-json.ts';
import { IconButton } from '../../ui/button.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { CodeEditor } from '../code/code-editor.tsx';
import { UnfinishedContext } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { ArgumentsForm } from './arguments-form.tsx';
import { useDebugText } from './messages.ts';
import { readRequest } from './requests.ts';
import type { Debugger } from './use-debugger.ts';

const JSON_TEXT = [json(), history(), keymap.of(historyKeymap), EditorView.lineWrapping];

export function RequestEditor({ debug }: { debug: Debugger }) {
  const { tool, request, setRequest } = debug;
  const text = useDebugText();
  const [chosen, setChosen] = useState<'form' | 'json'>('form');
  const parsed = useMemo(() => readRequest(request), [request]);
  const mode = parsed ? chosen : 'json';
  if (!tool) return null;
  const params = asMap(parsed?.params);
  function replaceRequest(next: string | undefined) {
    debug.dropUnfinished();
    setRequest(next);
  }

  return (
    <div data-own-undo className="flex w-[36%] min-w-52 shrink-0 flex-col border-r">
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
        <IconButton size="sm" icon={RotateCcw} label={text.refill} onClick={() => replaceRequest(undefined)} />
      </div>
      {mode === 'json' ? (
        <CodeEditor
          label={text.request}
          value={request}
          onChange={replaceRequest}
          extensions={JSON_TEXT}
          className="mt-1 flex-1"
        />
      ) : (
        <div className="min-h-0 flex-1 overflow-y-auto">
          <UnfinishedContext value={debug.unfinishedArguments}>
            <ArgumentsForm
              key={tool.key}
              schema={tool.input}
              value={asMap(params.arguments)}
              onChange={(args) => setRequest(writeJson({ ...parsed, params: { ...params, arguments: args } }, 2))}
            />
          </UnfinishedContext>
        </div>
      )}
    </div>
  );
}
