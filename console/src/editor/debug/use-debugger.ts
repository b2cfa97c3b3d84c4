import { useMemo, useRef, useState } from 'react';
import { renamedTools } from '../../../../src/authoring/edit/renamed-tools.ts';
import { maskedInRequest } from '../../../../src/serve/api/editor/masked-values.ts';
import type { RunRecord } from '../../../../src/store/run-record.ts';
import { triggerNameOf } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { api } from '../../api/client.ts';
import { useAction, useApi, useSingleMutation } from '../../api/hooks.ts';
import type { ApiResult } from '../../api/types.ts';
import { isUnfinished } from '../../runs/run-status.tsx';
import { useSession } from '../../session/use-session.ts';
import type { Unfinished } from '../draft/unfinished.ts';
import type { Editor } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { type Callable, followRenames, prepare, readRequest, requestFor, type Session, toolToRun } from './requests.ts';

/** The run that "Debug this" was pressed on, and its call. */
export type Recorded = { run: RunRecord } & ApiResult<'GET /api/editor/files/:id/recorded-calls/:run'>;

/** The caller that stands for whoever is signed in. */
export const MYSELF = '';

const NOTHING_UNFINISHED: ReadonlyMap<string, Unfinished> = new Map();

function firstSession(id: string, recorded: Recorded | undefined): Session {
  const { run, call } = recorded ?? {};
  const key = call?.key ?? run?.tool;
  const trigger = run && triggerNameOf(run.caller.id, id);
  const requests = new Map(
    run && call ? [[call.key, { text: call.request, name: run.tool, fields: call.fields, trigger }]] : [],
  );
  return { chosen: key, ran: key, ranFor: trigger, requests };
}

function useTools({ id, state, flows, checked }: Editor): Callable[] {
  const borrows = 'service' in state.data || 'include' in state.data;
  const { data: borrowed = [] } = useApi(
    'GET /api/editor/files/:id/borrowed-tools',
    { params: { id } },
    { enabled: borrows },
  );
  return [
    ...flows
      .filter(({ section }) => section === 'tools')
      .map(({ key, value }) => ({ key, name: checked?.names[key] ?? key, input: asMap(value.input) })),
    ...borrowed.map(({ name, inputSchema }) => ({ key: name, name, input: asMap(inputSchema) })),
  ];
}

/** The session, kept in step with the draft's renames and with the tool that is selected on the canvas. */
function useFollowingSession({ id, state: { data, selected } }: Editor, recorded: Recorded | undefined) {
  const [session, setSession] = useState(() => firstSession(id, recorded));
  const [seen, setSeen] = useState({ data, selected });
  if (seen.data !== data || seen.selected !== selected) {
    const next = followRenames(session, renamedTools(seen.data, data));
    const isOnTool = seen.selected !== selected && selected[0] === 'tools' && selected.length > 1;
    setSeen({ data, selected });
    setSession(isOnTool ? { ...next, chosen: String(selected[1]) } : next);
  }
  return [session, setSession] as const;
}

/** The request that is being prepared, and its run. It outlives the panel, so closing that loses nothing. */
export function useDebugger(editor: Editor, recorded: Recorded | undefined, onRun: (run: RunRecord) => void) {
  const { id, draft, state, flows, checked, run, isAdmin, readOnly } = editor;
  const tools = useTools(editor);
  const [session, setSession] = useFollowingSession(editor, recorded);
  const tool = toolToRun(tools, session);
  const request = tool ? requestFor(tool, session.requests.get(tool.key)) : '';
  const masked = useMemo(() => maskedInRequest(readRequest(request)), [request]);
  const [held, setHeld] = useState<{ key?: string; entries: typeof NOTHING_UNFINISHED }>();
  const unfinishedArguments = held && held.key === tool?.key ? held.entries : NOTHING_UNFINISHED;

  const myId = useSession().data?.user?.caller.id;
  const recordedCaller =
    recorded?.run.caller.id === myId && !recorded?.run.caller.claims.client_id ? undefined : recorded?.run.caller;
  const [caller, setCaller] = useState((isAdmin && recordedCaller?.id) || MYSELF);

  const stopper = useRef<AbortController>(undefined);
  const running = useSingleMutation({
    async mutationFn(_key: string) {
      stopper.current = new AbortController();
      const { source } = await draft.final();
      const body = { source, request, ...(caller !== MYSELF && { caller, run: recorded?.run.id }) };
      return api('POST /api/editor/files/:id/debug', { params: { id }, body }, stopper.current.signal);
    },
    onSuccess(record, key) {
      // A request that names another tool, or none, did not run the chosen one.
      const ran =
        tools.find(({ name }) => name === record.tool)?.key ??
        (record.error?.code === 'unknown_tool' ? undefined : key);
      setSession((current) => ({ ...current, ran, ranFor: current.requests.get(key)?.trigger }));
      onRun(record);
    },
  });

  const cancelling = useAction('POST /api/runs/:id/cancel', { refresh: ['GET /api/runs/:id'] });
  // A client's own call, opened with "Debug this", is not for this panel to stop.
  const underWay = run?.debug && isUnfinished(run.status) ? run : undefined;
  const stoppable = running.isPending || underWay !== undefined;
  const isHeldUp = masked.length + unfinishedArguments.size + state.unfinished.length > 0 || !!checked?.debugRefusal;
  const runnable = tool !== undefined && !readOnly && !stoppable && !isHeldUp;

  return {
    tools,
    tool,
    /** The key of a tool that was chosen, but that the draft does not have. */
    missing: tool ? undefined : session.chosen,
    ranKey: session.ran,
    ranFor: session.ranFor,
    request,
    masked,
    caller,
    setCaller,
    recordedCaller,
    runnable,
    stoppable,
    busy: running.isPending,
    refusal: running.error,
    unfinishedArguments: {
      entries: unfinishedArguments,
      set(label: string, entry: Unfinished | undefined) {
        const others = [...unfinishedArguments].filter(([other]) => other !== label);
        setHeld({ key: tool?.key, entries: new Map(entry ? [...others, [label, entry]] : others) });
      },
    },
    choose(key: string) {
      // The request of a tool that is gone passes to the one that is chosen in its place.
      const orphan = tool ? undefined : session.requests.get(session.chosen ?? '');
      const requests =
        orphan && !session.requests.has(key) ? new Map(session.requests).set(key, orphan) : session.requests;
      setSession({ ...session, chosen: key, requests });
      draft.select(flows.find((flow) => flow.section === 'tools' && flow.key === key)?.path ?? []);
    },
    /** `undefined` fills the request in from the schema again. */
    setRequest(text: string | undefined) {
      if (!tool) return;
      const requests = new Map(session.requests);
      if (text === undefined) requests.delete(tool.key);
      else requests.set(tool.key, { ...requests.get(tool.key), ...prepare(tool, text) });
      setSession({ ...session, chosen: tool.key, requests });
    },
    /** Chooses a tool together with the request that a trigger would send it. */
    load(key: string, text: string, trigger: string) {
      const chosen = tools.find((each) => each.key === key);
      if (!chosen) return;
      const requests = new Map(session.requests).set(key, { ...prepare(chosen, text), trigger });
      setSession({ ...session, chosen: key, requests });
    },
    dropUnfinished: () => setHeld(undefined),
    start: () => runnable && running.mutate(tool.key),
    stop() {
      if (underWay) cancelling.mutate({ params: { id: underWay.id } });
      stopper.current?.abort();
      running.reset();
    },
  };
}

export type Debugger = ReturnType<typeof useDebugger>;
