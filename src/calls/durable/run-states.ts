import { EventEmitter } from 'node:events';
import type { Identity } from '../../access/identity.ts';
import { type ErrorData, PatchbayError } from '../../base/errors.ts';
import type { Keyring } from '../../base/keyring.ts';
import { Sealer } from '../../base/sealer.ts';
import type { Bus, Db } from '../../store/backend.ts';
import { failRecords } from '../../store/durable/records.ts';
import {
  deleteCheckpointsAndQuestions,
  getEncryptedValue,
  getRunState,
  insertRunState,
  makeDue,
  type RunState,
  type RunStateChanges,
  updateIfOwnedBy,
} from '../../store/durable/run-states.ts';
import type { Store } from '../../store/store.ts';
import type { Capabilities } from '../../workflow/engine/client-requests.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import type { Call, Outcome } from '../call.ts';
import { statusOf } from '../call-runner.ts';

/** How long a caller can fetch the result of a run that has ended. */
export const RESULT_KEPT_MS = 86_400_000;

/** A trigger's run has no caller to fetch its result, and may come every second. */
const UNCLAIMED_KEPT_MS = 60_000;

const CHANGED = 'durable-run-changed';

/** Enough to make the call again. Earlier releases stored it under these names, so they must not change. */
export interface StoredCall
  extends Pick<Call, 'args' | 'client' | 'request' | 'conversation' | 'draft' | 'calledOn' | 'sensitive'> {
  /** The call's `fullResult`, under the name that stored runs have for it. */
  whole?: boolean;
  server: string;
  version: number | null;
  tool: string;
  adjustments?: Tool['adjustments'];
  identity: Identity;
  capabilities: Capabilities | undefined;
  /** It is a tool, and not a prompt or a resource. */
  isTool: boolean;
  hasOutputSchema: boolean;
  /** The trigger that started it, and the error if that could not work out the arguments. */
  trigger?: { name: string; failure?: ErrorData };
}

export interface StoredOutcome {
  result: unknown;
  error?: ErrorData & { status?: number };
}

/** Reads and changes the stored state of durable runs, encrypting their values and telling every process of a change. */
export class RunStates {
  readonly db: Db;
  /** Resuming needs the real values, so they are encrypted instead of being masked as a record's are. */
  readonly sealer: Sealer;
  /** This process, as a run's `owner`. */
  readonly processTag: string;
  /** Emits a run's id when it changes in any process. A message can be lost, so listeners poll as well. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly #bus: Bus;

  constructor({ db, bus, backend }: Store, keyring: Keyring) {
    this.db = db;
    this.#bus = bus;
    this.sealer = new Sealer(keyring, 'durable runs');
    this.processTag = backend.processTag;
    bus.subscribe<string>(CHANGED, (id) => this.changes.emit(id));
  }

  async announce(id: string): Promise<void> {
    await this.#bus.publish(CHANGED, id).catch(() => {});
  }

  async create(id: string, startedAt: number, call: StoredCall, resumable: boolean): Promise<void> {
    await insertRunState(this.db, {
      id,
      status: 'running',
      owner: this.processTag,
      caller_id: call.identity.caller.id,
      task: 0,
      resumable: Number(resumable),
      round: 0,
      created_at: startedAt,
      updated_at: Date.now(),
      due_at: 0,
      origin: await this.sealer.seal(call),
    });
  }

  get(id: string): Promise<RunState | undefined> {
    return getRunState(this.db, id);
  }

  storedCall(id: string): Promise<StoredCall> {
    return this.#decrypt(id, 'origin');
  }

  storedOutcome(id: string): Promise<StoredOutcome> {
    return this.#decrypt(id, 'ending');
  }

  /** False if the run has ended or is not this process's. */
  update(id: string, changes: RunStateChanges): Promise<boolean> {
    return updateIfOwnedBy(this.db, id, this.processTag, changes);
  }

  /** Makes this process the owner, unless the owner has changed since `state` was read. So a run has one at most. */
  claim({ id, owner }: RunState): Promise<boolean> {
    return updateIfOwnedBy(this.db, id, owner, { owner: this.processTag, due_at: 0 });
  }

  /** Makes an unfinished run due now, and tells its owner and its watchers. */
  async wake(id: string, stop?: string): Promise<void> {
    await makeDue(this.db, id, stop);
    await this.announce(id);
  }

  /** For the owner, once the run's record is final. */
  async end({ runId: id, status, result, error }: Outcome<unknown>, byTrigger = false): Promise<void> {
    const due_at = Date.now() + (byTrigger ? UNCLAIMED_KEPT_MS : RESULT_KEPT_MS);
    const ending = await this.sealer.seal({ result, error: error && { ...error.toJSON(), status: error.status } });
    if (!(await this.update(id, { status, ending, owner: null, due_at }))) return;
    await deleteCheckpointsAndQuestions(this.db, [id]);
    await this.announce(id);
  }

  /** Ends the records that an earlier owner left unfinished: those with this id, or with this parent. */
  failRecords(by: 'id' | 'parent', id: string, error: PatchbayError): Promise<void> {
    return failRecords(this.db, by, id, {
      status: statusOf(error),
      error,
      resultFor: (run) => errorResult(error, run),
    });
  }

  async #decrypt<Value>(id: string, column: 'origin' | 'ending'): Promise<Value> {
    const value = await this.sealer.tryToOpen<Value>((await getEncryptedValue(this.db, id, column)) ?? '');
    if (value !== undefined) return value;
    throw new PatchbayError(
      'interrupted',
      "The run cannot go on, because Patchbay's secret has changed. Call it again.",
    );
  }
}
