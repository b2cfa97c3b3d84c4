import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Identity } from '../../access/identity.ts';
import type { Limits } from '../../base/limits.ts';
import { formatBytes } from '../../base/quantities.ts';
import type { Call } from '../../calls/call.ts';
import { cutText } from '../../calls/cut-result.ts';
import type { Durable } from '../../calls/durable/durable.ts';
import { awaitedIn } from '../../calls/durable/questions.ts';
import { RunWatcher } from '../../calls/durable/run-watcher.ts';
import type { ToolOutcome } from '../../calls/tool-calls.ts';
import { listUnfinishedRuns } from '../../store/conversations.ts';
import type { Store } from '../../store/store.ts';
import { textOf } from '../../workflow/tools/tool-result.ts';
import { type CallEnding, storeResult } from './read-result.ts';
import { type Asking, askingCalls, GOES_ON, type Turn } from './turn.ts';
import type { ChatCall } from './types.ts';

// A run that has asked a question has a life of its own: it can be answered in the inbox, expire, be cancelled or
// outlive a crash. So the run is the truth, and a stored call is brought up to date before anyone reads it.

const GONE = 'The record of this run has been removed. Whether it took effect is unknown.';

interface RunSources {
  durable: Durable;
  store: Store;
  limits: Limits;
}

/** Brings a turn's unfinished calls up to date with their runs, and says whether any has changed. */
export async function catchUp(sources: RunSources, turn: Turn): Promise<boolean> {
  const changes = await Promise.all(askingCalls(turn).map(([call, asking]) => catchUpCall(sources, call, asking)));
  return changes.includes(true);
}

/** Gives a run the answers so far, and follows it to its end or its next questions. */
export async function followRun(
  sources: RunSources,
  { run = '' }: ChatCall,
  { answers }: Asking,
  from: Omit<Call, 'args'>,
): Promise<ToolOutcome> {
  const runs = await sources.durable.load();
  return (await new RunWatcher(runs, run, from).outcome(() => runs.answer(run, answers, from.identity))) as ToolOutcome;
}

/** Cancels the runs whose questions will get no answer here. */
export async function withdrawQuestions(sources: RunSources, turn: Turn, identity: Identity): Promise<void> {
  const withdraw = async ([call, asking]: [ChatCall, Asking]): Promise<void> => {
    await catchUpCall(sources, call, asking);
    if (!call.question) return;
    const status = await sources.durable.cancel(call.run ?? '', identity).catch(() => undefined);
    // An answer in the inbox may have come first.
    if (status !== 'cancelled') await catchUpCall(sources, call, asking);
  };
  await Promise.allSettled(askingCalls(turn).map(withdraw));
}

/** Ends a deleted conversation's unfinished runs, so that nobody can approve what it asked. */
export async function cancelRunsOf(sources: RunSources, conversation: string, identity: Identity): Promise<void> {
  const unfinished = await listUnfinishedRuns(sources.store.db, conversation);
  const unlessEnded = (error: { code?: string }) => error.code === 'conflict' || Promise.reject(error);
  await Promise.all(unfinished.map((id) => sources.durable.cancel(id, identity).catch(unlessEnded)));
}

async function catchUpCall(sources: RunSources, call: ChatCall, { unanswered: [asked] }: Asking): Promise<boolean> {
  const { states, questions } = await sources.durable.load();
  const run = call.run ?? '';
  const state = await states.get(run);
  if (call.awaited) {
    call.awaited = state?.status === 'running' && !state.stop ? awaitedIn(await questions.open(run)) : undefined;
    if (call.awaited) return false;
    Object.assign(call, { text: GOES_ON, settledElsewhere: true });
    if (state?.status === 'running') return true;
  }
  if (state?.status === 'running') {
    if (!call.question) return false;
    if (!state.stop && (await questions.open(run)).some(({ key }) => key === asked?.key)) return false;
    Object.assign(call, { status: 'running', question: undefined, settledElsewhere: true });
    return true;
  }
  if (call.question) Object.assign(call, { question: undefined, settledElsewhere: true });
  const kept = state && ((await states.storedOutcome(run).catch(() => undefined)) as CallEnding | undefined);
  const ending = kept ?? (await recordedEnding(sources, run));
  if (ending) storeResult(call, ending);
  else Object.assign(call, { status: 'stopped', text: GONE });
  return true;
}

/** A record holds the result whole, so it is shortened here. */
async function recordedEnding({ store, limits }: RunSources, run: string): Promise<CallEnding | undefined> {
  const record = await store.runs.get(run);
  const result = record?.result as CallToolResult | undefined;
  if (!result) return undefined;
  const whole = textOf(result);
  const start = cutText(whole, limits.result);
  const text = start === whole ? whole : `${start}\n[Shortened: the result is over ${formatBytes(limits.result)}.]`;
  const media = result.content.filter(({ type }) => type === 'image' || type === 'audio');
  const content = [{ type: 'text' as const, text }, ...media];
  return { result: { isError: result.isError, content }, error: record?.error };
}
