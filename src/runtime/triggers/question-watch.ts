import { addReceipts, listOpenQuestionKeys } from '../../store/triggers.ts';
import { isForm } from '../../workflow/engine/client-requests.ts';
import type { Runtime } from '../runtime.ts';
import { questionAsked } from './events.ts';
import { fire, prepareFiring, startedByEvent } from './fire.ts';
import { hears, type LiveTrigger } from './live-trigger.ts';
import { receiptOf } from './receipts.ts';

/** Fires `question.asked` once for each open question. It reads them from the store, so a crash loses none. */
export class QuestionWatch {
  readonly #runtime: Runtime;
  #handled = new Set<string>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async pass(triggers: LiveTrigger[]): Promise<void> {
    const handled = new Set<string>();
    for (const { run, key } of await listOpenQuestionKeys(this.#runtime.store.db)) {
      if (!this.#handled.has(`${run}/${key}`)) await this.#announce(run, key, triggers);
      handled.add(`${run}/${key}`);
    }
    this.#handled = handled;
  }

  async #announce(run: string, key: string, triggers: LiveTrigger[]): Promise<void> {
    const runtime = this.#runtime;
    const record = await runtime.store.runs.get(run);
    if (!record || record.debug || startedByEvent(record.client)) return;
    const { server, tool, caller } = record;
    const question = (await (await runtime.durable.load()).questions.open(run)).find((open) => open.key === key);
    if (!question || !isForm(question.request)) return;
    const event = questionAsked(runtime.baseUrl, {
      server,
      tool,
      run,
      caller: caller.name ?? caller.email ?? caller.id,
      // The question of a personal run may quote its payloads, and an event's own run is open to viewers.
      message: record.personal ? 'Open the run to see the question.' : String(question.shown.params?.message),
      approvers: question.secondPerson?.approvers ?? null,
      expiresAt: question.expiresAt,
    });
    for (const trigger of triggers.filter((each) => hears(each, server, tool))) {
      const firing = prepareFiring(runtime, trigger, event);
      if (firing)
        await fire(runtime, addReceipts([receiptOf(trigger, 'question', `${run}/${key}`)], firing.id), [firing]);
    }
  }
}
