import { RESULT_LINK_PREFIX } from '../../calls/long-results.ts';
import type { ModelRequest } from '../../models/prepare-request.ts';
import { type ModelReply, requestReply } from '../../models/request-reply.ts';
import { DEFAULT_RETRY, isRepeatable, withRetries } from '../../workflow/engine/retry.ts';
import type { Dialogue } from './dialogue.ts';
import { promptFor } from './prompt.ts';
import type { Toolbox } from './toolbox.ts';
import { callsOf } from './turn.ts';

/** How far a reloaded page, or what a crash leaves, may be behind the model. */
const STORE_EVERY_MS = 500;

/** The model's next reply. A tool that its API refuses is left out, so that it does not fail every request. */
export async function askForReply(dialogue: Dialogue, toolbox: Toolbox, last: boolean): Promise<ModelReply> {
  const { runtime, model, earlier, turn, refusedTools, cancellation, emit } = dialogue;
  const turns = [...earlier, turn];
  // A tool that appeared midway would cost such a model its reasoning so far.
  const withReadResource =
    model.bindsReasoning || turns.flatMap(callsOf).some((call) => call.text?.includes(RESULT_LINK_PREFIX));
  const offered = toolbox.definitions(withReadResource);
  emit({ type: 'round' });
  for (;;) {
    const tools = offered.filter((tool) => !refusedTools.has(model, tool));
    const refused = offered.filter((tool) => !tools.includes(tool)).map(({ name }) => name);
    if (refused.length > 0) turn.shortfall = { refusedTools: refused };
    const missing = refused.length > 0 && `These tools cannot be offered to you: ${refused.join(', ')}.`;
    const notes = [...toolbox.serverNotes(), missing && `${missing} If one is needed, say so.`];
    const prompt = promptFor(turns, [...notes, runtime.settings.chat.system]);
    const toolChoice = last ? ({ type: 'none' } as const) : undefined;
    try {
      return await streamReply(dialogue, tools.length === 0 ? { prompt } : { prompt, tools, toolChoice });
    } catch (error) {
      if (!(await refusedTools.learnFrom(error, model, tools, cancellation))) throw error;
    }
  }
}

/** Keeps the words so far in the turn's `partial`, where they stay if the reply stops. */
async function streamReply({ model, turn, cancellation, emit, save }: Dialogue, request: ModelRequest) {
  let storing: NodeJS.Timeout | undefined;
  const store = async (): Promise<void> => {
    // A failure is reported by the save that ends the round.
    await save().catch(() => {});
    storing = undefined;
  };
  const onText = (type: 'text' | 'reasoning', text: string): void => {
    turn.partial ??= { reasoning: '', text: '' };
    turn.partial[type] += text;
    storing ??= setTimeout(store, STORE_EVERY_MS);
    emit({ type, text });
  };
  const reply = await withRetries(() => requestReply(model, request, cancellation, onText), {
    policy: DEFAULT_RETRY,
    cancellation,
    mayRepeat: (error) => isRepeatable(error, true),
    onRetry({ message }, pauseMs) {
      turn.partial = undefined;
      emit({ type: 'retry', message, pauseMs });
    },
  }).finally(() => clearTimeout(storing));
  turn.partial = undefined;
  return reply;
}
