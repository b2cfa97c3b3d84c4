import { Bug } from 'lucide-react';
import { useState } from 'react';
import { isPlainObject } from '../../../../src/base/exact-json.ts';
import { samePath } from '../../../../src/base/value-paths.ts';
import type { RunRecord, StepRecord } from '../../../../src/store/run-record.ts';
import { useServerMessages } from '../../i18n/server-messages.ts';
import { Input } from '../../ui/field.tsx';
import { Notice } from '../../ui/states.tsx';
import { ValueViewer } from '../../ui/value-viewer.tsx';
import { flowAt, pathId, resultPath } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useDebugText } from './messages.ts';
import type { Trace } from './run-trace.ts';

const PANES = 'grid min-h-32 flex-1 auto-cols-fr grid-flow-col gap-2';

export function Hint({ children }: { children: string }) {
  return (
    <p className="m-auto flex max-w-xs flex-col items-center gap-2 text-center text-muted">
      <Bug className="size-5 text-faint" />
      {children}
    </p>
  );
}

/** A reply's headers would push its body out of view. */
function headersLast(output: unknown): unknown {
  if (!isPlainObject(output) || !('headers' in output && 'body' in output)) return output;
  const { headers, ...rest } = output;
  return { ...rest, headers };
}

function Passes({ passes }: { passes: StepRecord[] }) {
  const text = useDebugText();
  const said = useServerMessages();
  const [number, setNumber] = useState(
    () =>
      Math.max(
        passes.findIndex(({ error }) => error),
        0,
      ) + 1,
  );
  const pass = passes[number - 1] ?? passes[0];
  if (!pass) return null;
  return (
    <>
      {passes.length > 1 && (
        <p className="flex items-center gap-2 text-muted text-xs">
          {text.item}
          <Input
            type="number"
            aria-label={text.item}
            min={1}
            max={passes.length}
            value={number || ''}
            onChange={(event) => setNumber(Number(event.target.value))}
            className="h-7 w-20"
          />
          / {passes.length}
        </p>
      )}
      {pass.error && (
        <Notice tone="danger" className="text-xs">
          {said.error(pass.error)}
        </Notice>
      )}
      {pass.attempts > 1 && <p className="text-muted text-xs">{text.attempts(pass.attempts)}</p>}
      {pass.status === 'skipped' ? (
        <Hint>{text.skipped}</Hint>
      ) : (
        <div className={PANES}>
          <ValueViewer label={text.input} value={pass.input} />
          <ValueViewer label={text.output} value={headersLast(pass.output ?? pass.error?.details ?? null)} />
          {pass.logs && <ValueViewer label={text.logs} value={pass.logs.join('\n')} />}
        </div>
      )}
    </>
  );
}

/** What went into the selected node and what came out. */
export function NodeValues({ run, trace }: { run: RunRecord; trace: Trace<StepRecord> }) {
  const text = useDebugText();
  const said = useServerMessages();
  const { state, flows } = useEditor();
  const id = pathId(state.selected);
  const visit = trace.get(id);
  const flow = flowAt(flows, state.selected);
  if (visit?.passes.length) return <Passes key={run.id + id} passes={visit.passes} />;
  const isResult = !flow || samePath(state.selected, resultPath(flow));
  const isUnreached = flow && !visit && !(isResult && trace.has(pathId(flow.path)));
  return (
    <>
      {run.error && (
        <Notice tone="danger" className="text-xs">
          {said.error(run.error)}
        </Notice>
      )}
      {isUnreached ? (
        <Hint>{text.notReached}</Hint>
      ) : (
        <div className={PANES}>
          {isResult && state.selected.length > 0 ? (
            <ValueViewer label={text.result} value={run.result} />
          ) : (
            <>
              <ValueViewer label={text.input} value={{ caller: run.caller, client: run.client }} />
              <ValueViewer label={text.output} value={run.request} />
            </>
          )}
        </div>
      )}
    </>
  );
}
