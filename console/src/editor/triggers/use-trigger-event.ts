import { useState } from 'react';
import { writeJson } from '../../../../src/base/exact-json.ts';
import { valueAt } from '../../../../src/base/value-paths.ts';
import { EVENT_META, EVENT_NAMES, triggerCallerId } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { useApi } from '../../api/hooks.ts';
import { readRequest } from '../debug/requests.ts';
import type { Draft } from '../draft/draft.ts';
import { useEditor } from '../editor-context.ts';
import type { TriggerOutline } from './outline.ts';

const PAST_RUNS = 20;

interface Trial {
  /** A run's id, or empty for the sample. */
  chosen: string;
  typed?: { over: string; text: string };
}

/** By the triggers' names. They outlive the form, which closes when a debug run selects its result. */
const trials = new WeakMap<Draft, Map<string, Trial>>();

function useTrial(draft: Draft, name: string): [Trial, (trial: Trial) => void] {
  const [trial, setTrial] = useState(() => trials.get(draft)?.get(name) ?? { chosen: '' });
  function change(next: Trial) {
    trials.set(draft, new Map(trials.get(draft)).set(name, next));
    setTrial(next);
  }
  return [trial, change];
}

/** The event to try a trigger with: a sample or a past run's, as the person has edited it. */
export function useTriggerEvent({ name, kind, value }: TriggerOutline) {
  const { id, draft } = useEditor();
  const [{ chosen, typed }, setTrial] = useTrial(draft, name);
  const type = kind === 'on' ? (EVENT_NAMES.find((known) => known === value.on) ?? EVENT_NAMES[0]) : kind;
  const caller = triggerCallerId(id, name);
  const sample = useApi(
    'GET /api/editor/files/:id/sample-event',
    { params: { id }, query: { type } },
    { staleTime: Infinity },
  );
  const past = useApi('GET /api/runs', { query: { caller, limit: PAST_RUNS } });
  const record = useApi('GET /api/runs/:id', { params: { id: chosen } }, { enabled: chosen !== '' });
  const given = chosen ? valueAt(record.data?.request, ['params', '_meta', EVENT_META]) : sample.data;
  const source = `${type} ${chosen}`;
  const text = typed?.over === source ? typed.text : given === undefined ? '' : writeJson(given, 2);
  return {
    caller,
    chosen,
    choose: (run: string) => setTrial({ chosen: run, typed }),
    past: past.data?.runs.filter(({ parent }) => parent === null) ?? [],
    text,
    setText: (next: string) => setTrial({ chosen, typed: { over: source, text: next } }),
    event: readRequest(text),
  };
}

export type TriggerEvent = ReturnType<typeof useTriggerEvent>;
