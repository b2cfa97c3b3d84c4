import type { Identity } from '../../access/identity.ts';
import type { Cancellation } from '../../base/cancellation.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { Chat, stoppedByPerson } from './chat.ts';

/** Answers one question with those of the caller's tools that need no approval. It is stored as a conversation. */
export async function answerQuery(
  runtime: Runtime,
  identity: Identity,
  query: string,
  cancellation: Cancellation,
): Promise<string> {
  const { text, status, notice } = await Chat.of(runtime).send(
    { message: query },
    { identity, cancellation, canApprove: false },
  );
  if (status === 'stopped') throw cancellation.reason ?? stoppedByPerson();
  return notice ? `${text}\n\n[${notice}]` : text;
}
