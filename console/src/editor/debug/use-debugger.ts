import { useMutation } from '@tanstack/react-query';
import { useMemo, useRef, useState } from 'react';
import type { PlainObject } from '../../../../src/base/plain-object.ts';
import { applyEdits } from '../../../../src/definition/edit/apply-edits.ts';
import type { RunRecord } from '../../../../src/store/run-record.ts';
import { api } from '../../api/client.ts';
import { useAction, useApi } from '../../api/hooks.ts';
import { isUnfinished } from '../../runs/run-status.tsx';
import type { Editor } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { exampleRequest } from './example-request.ts';

interface Callable {
  key: string;
  name: string;
  input: PlainObject;
}

export const asJson = (value: unknown): string => JSON.stringify(value, null, 2);

function requestOf(run: RunRecord): string | undefined {
  const request = asMap(run.request);
  if (request.method !== 'tools/call') return undefined;
  // A call that came through /mcp named the tool differently.
  return asJson({ ...request, params: { ...asMap(request.params), name: run.tool } });
}

/** The request that is being prepared, and its run. It outlives the panel, so closing that loses nothing. */
export function useDebugger({ id, draft, state, flows, checked, run }: Editor, onRun: (run: RunRecord) => void) {
  const borrows = 'service' in state.data || 'include' in state.data;
  const { data: borrowed = [] } = useApi(
    'GET /api/editor/files/:id/borrowed-tools',
    { params: { id } },
    { enabled: borrows },
  );
  const tools: Callable[] = [
    ...flows
      .filter(({ section }) => section === 'tools')
      .map(({ key, value }) => ({ key, name: checked?.names[key] ?? key, input: asMap(value.input) })),
    ...borrowed.map(({ name, inputSchema }) => ({ key: name, name, input: asMap(inputSchema) })),
  ];
  const [chosen, setChosen] = useState<string>();
  const [requests, setRequests] = useState<ReadonlyMap<string, string>>(new Map());
  const selected = state.selected[0] === 'tools' ? state.selected[1] : undefined;
  const tool =
    tools.find(({ key }) => key === selected) ??
    tools.find(({ key }) => key === chosen) ??
    tools.find(({ name }) => name === run?.tool) ??
    tools[0];

  const name = tool?.name;
  const recorded = useMemo(() => (run && run.tool === name ? requestOf(run) : undefined), [run, name]);
  const request = tool ? (requests.get(tool.key) ?? recorded ?? asJson(exampleRequest(tool.name, tool.input))) : '';
  const stopper = useRef<AbortController>(undefined);
  const running = useMutation({
    async mutationFn() {
      stopper.current = new AbortController();
      const { data, source: written } = await draft.final();
      // A disabled server has no tools, yet trying it before enabling it is what debugging is for.
      const source =
        data.disabled === true ? applyEdits(written, [{ op: 'set', path: ['disabled'], value: false }]) : written;
      return api(
        'POST /api/editor/files/:id/debug',
        { params: { id }, body: { source, request } },
        stopper.current.signal,
      );
    },
    onSuccess: onRun,
  });

  const cancelling = useAction('POST /api/runs/:id/cancel', { refresh: ['GET /api/runs/:id'] });
  // A client's own call, opened with "Debug this", is not for this panel to stop.
  const unfinished = run?.debug && isUnfinished(run.status) ? run : undefined;

  return {
    tools,
    tool,
    stoppable: running.isPending || unfinished !== undefined,
    request,
    busy: running.isPending,
    refusal: running.error,
    choose(key: string) {
      setChosen(key);
      draft.select(flows.find((flow) => flow.section === 'tools' && flow.key === key)?.path ?? []);
    },
    setRequest: (text: string) => tool && setRequests(new Map(requests).set(tool.key, text)),
    start: () => tool && !running.isPending && !unfinished && running.mutate(),
    stop() {
      if (unfinished) cancelling.mutate({ params: { id: unfinished.id } });
      stopper.current?.abort();
      running.reset();
    },
  };
}

export type Debugger = ReturnType<typeof useDebugger>;
