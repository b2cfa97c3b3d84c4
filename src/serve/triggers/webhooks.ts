import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape as percentDecode } from 'node:querystring';
import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { Allowance, REQUEST_BYTES } from '../../base/byte-budget.ts';
import { messageOf, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { raiseLimit } from '../../base/limits.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { fire, prepareFiring } from '../../runtime/triggers/fire.ts';
import { isEnabled, type LiveTrigger, triggersOf } from '../../runtime/triggers/live-trigger.ts';
import { receiptOf } from '../../runtime/triggers/receipts.ts';
import { assertMayStart } from '../../runtime/triggers/run-now.ts';
import { storeError } from '../../store/store-error.ts';
import { addReceipts, backlogOf, runOfReceipts } from '../../store/triggers.ts';
import type { HmacSettings } from '../../workflow/definition/trigger-schema.ts';
import { readBytes } from '../http/json-body.ts';
import { sendError, sendJson } from '../http/replies.ts';
import { deliveryEvent } from './delivery.ts';
import { signatureCheck } from './signature.ts';

/** One trigger's unfinished runs may take this part of `callsInFlight`, and what they were sent this part of the memory. */
const SHARE = { calls: 1 / 4, bytes: 1 / 16 };
const WARN_EVERY_MS = 60_000;

/** Takes deliveries at `/s/<id>/hooks/<name>`. One that is refused leaves nothing in the store. */
export class Webhooks {
  readonly #runtime: Runtime;
  readonly #warnedAt = new Map<string, number>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** It never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse, id: string, name: string): Promise<void> {
    const runtime = this.#runtime;
    let trigger: LiveTrigger | undefined;
    let allowance: Allowance | undefined;
    try {
      trigger = this.#find(id, percentDecode(name));
      if (request.method !== 'POST') {
        response.setHeader('Allow', 'POST');
        throw new PatchbayError('invalid_request', 'A webhook takes only POST.', { status: 405 });
      }
      const hmac = this.#hmacOf(trigger);
      const assertSigned = hmac && signatureCheck(request.headers, hmac);
      // Until its signature is checked, a body takes from the memory that all strangers share.
      const sender = hmac ? ANONYMOUS : await this.#keyHolder(request, trigger);
      allowance = Allowance.open(runtime.limits, sender.caller.id);
      allowance.reserve(REQUEST_BYTES);
      const bytes = await readBytes(request, runtime.limits, allowance);
      assertSigned?.(bytes);
      const event = await deliveryEvent(request, bytes, hmac?.header.toLowerCase(), runtime.limits, allowance);
      // Slack sends no event to an address until it has repeated this.
      const { type, challenge } = Object(event.body);
      if (hmac && type === 'url_verification' && typeof challenge === 'string')
        return sendJson(response, 200, { challenge });
      if (!hmac) event.sender = sender.caller.name ?? sender.caller.id;
      const reply = await this.#accept(trigger, event, receiptsOf(trigger, request, event, bytes), sender);
      sendJson(response, reply.run ? 202 : 200, reply);
    } catch (thrown) {
      const error = toPatchbayError(thrown);
      if (trigger) this.#warn(trigger, error.message);
      sendError(response, error, { error: runtime.secrets.mask(error.message), code: error.code });
    } finally {
      allowance?.release();
    }
  }

  #find(id: string, name: string): LiveTrigger {
    const server = this.#runtime.catalog.servers.get(id);
    const trigger = server && triggersOf(server).find((each) => each.name === name && each.kind === 'webhook');
    if (!trigger) throw new PatchbayError('not_found', 'There is no such webhook. "patchbay triggers" lists them.');
    if (!isEnabled(trigger)) throw new PatchbayError('service_unavailable', 'This webhook is disabled.');
    return trigger;
  }

  /** What is wrong with the secret is for the log, and not for a stranger. */
  #hmacOf(trigger: LiveTrigger): HmacSettings | undefined {
    try {
      return trigger.hmac?.resolve();
    } catch (error) {
      this.#warn(trigger, messageOf(error));
      throw new PatchbayError('service_unavailable', 'This webhook has no secret yet. See "patchbay check".');
    }
  }

  /** A key is needed on a public server too. */
  async #keyHolder({ headers }: IncomingMessage, trigger: LiveTrigger): Promise<Identity> {
    const identity = await this.#runtime.access.authenticateAt(trigger.server.id, headers.authorization);
    if (!identity.role) throw new PatchbayError('unauthorized', 'Send a key as "Authorization: Bearer <key>".');
    assertMayStart(this.#runtime, trigger, identity);
    return identity;
  }

  async #accept(trigger: LiveTrigger, event: PlainObject, receipts: string[], sender: Identity): Promise<PlainObject> {
    const runtime = this.#runtime;
    const { store, limits } = runtime;
    const unavailable = (error: unknown) => Promise.reject(storeError(error, 'store the delivery'));
    for (;;) {
      const earlier = await runOfReceipts(store.db, receipts).catch(unavailable);
      if (earlier) return { run: earlier, duplicate: true };
      const firing = prepareFiring(runtime, trigger, event, sender.role && sender.caller);
      if (!firing) return { skipped: true };
      const { runs, bytes } = await backlogOf(store.db, trigger.callerId).catch(unavailable);
      if (runs >= limits.callsInFlight * SHARE.calls) throw busy(runs, 'callsInFlight');
      if (bytes >= limits.bytesInFlight * SHARE.bytes) throw busy(runs, 'bytesInFlight');
      if (await fire(runtime, addReceipts(receipts, firing.id), [firing])) return { run: firing.id };
    }
  }

  #warn({ id }: LiveTrigger, message: string): void {
    if (Date.now() - (this.#warnedAt.get(id) ?? 0) < WARN_EVERY_MS) return;
    this.#warnedAt.set(id, Date.now());
    this.#runtime.log.warn(`A delivery to the webhook ${id} was refused. ${message.slice(0, 500)}`);
  }
}

function busy(runs: number, limit: 'callsInFlight' | 'bytesInFlight'): PatchbayError {
  const cause = `This webhook has ${runs} runs that have not ended, so the delivery was not taken. Send it again soon.`;
  return new PatchbayError('overloaded', `${cause} ${raiseLimit(limit)}`, { retryAfterMs: 5000 });
}

/** Headers are not signed, and some senders give a redelivery a new id, so a signed body is remembered as well. */
function receiptsOf(trigger: LiveTrigger, { headers }: IncomingMessage, event: PlainObject, body: Buffer): string[] {
  const { id, repeats } = typeof trigger.settings.webhook === 'object' ? trigger.settings.webhook : {};
  const receipts = trigger.hmac && !repeats ? [receiptOf(trigger, 'body', body)] : [];
  if (id === undefined) return receipts;
  let value: unknown;
  try {
    value = trigger.deliveryId ? trigger.deliveryId(event) : headers[id.toLowerCase()];
  } catch {
    // An expression fails on a body that lacks the id, which is refused below.
  }
  if (!value || value === 'null') throw new PatchbayError('invalid_request', `The delivery has no id in ${id}.`);
  return [receiptOf(trigger, 'id', String(value)), ...receipts];
}
