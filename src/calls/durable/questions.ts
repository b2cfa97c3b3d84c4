import type { Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { getQuestion, listOpenQuestions, updateOpenQuestion } from '../../store/durable/questions.ts';
import type { AllowRule } from '../../workflow/definition/rule-schema.ts';
import {
  type Capabilities,
  type ClientRequest,
  isForm,
  lacking,
  type Signature,
} from '../../workflow/engine/client-requests.ts';
import { withPlainBounds } from '../../workflow/json-schema/schema-compiler.ts';
import { SchemaCheck, settleValues } from '../../workflow/json-schema/schema-validator.ts';
import type { RunStates } from './run-states.ts';
import type { Answer, Awaited, Question } from './types.ts';

/** What a question has when a second person must answer it. */
export interface SecondPerson {
  approvers: AllowRule;
  /** Finds the same question in today's file. */
  name: string;
  call: NonNullable<Question['call']>;
}

export interface Asked {
  request: ClientRequest;
  /** The same, as masked as the run's record is. */
  shown: ClientRequest;
  secondPerson?: SecondPerson;
}

export type Reply = { result: unknown; signature?: Signature } | { failure: string };

export interface OpenQuestion extends Asked {
  run: string;
  key: string;
  askedAt: number;
  expiresAt: number;
}

const RESULT_SCHEMAS = {
  'elicitation/create': 'ElicitResult',
  'sampling/createMessage': 'CreateMessageResultWithTools',
  'roots/list': 'ListRootsResult',
} as const;

export function toQuestion({ key, askedAt, expiresAt }: OpenQuestion, { params }: ClientRequest): Question {
  const times = { askedAt: new Date(askedAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
  return { key, message: String(params?.message), schema: params?.requestedSchema as PlainObject, ...times };
}

export const awaitedIn = ([first]: OpenQuestion[]): Awaited | undefined =>
  first?.secondPerson && {
    approvers: first.secondPerson.approvers,
    expiresAt: new Date(first.expiresAt).toISOString(),
  };

/** Whether the run's own client, with these capabilities, is offered it. */
export const isForClient = ({ request, secondPerson }: Asked, capabilities: Capabilities | undefined): boolean =>
  !secondPerson && !lacking(request, capabilities);

/** The stored requests of runs to their clients. Each takes one answer, and only until it expires. */
export class Questions {
  readonly #states: RunStates;

  constructor(states: RunStates) {
    this.#states = states;
  }

  /** Of one run, or of all; oldest first. One whose last answer was refused says why. */
  async open(run?: string): Promise<OpenQuestion[]> {
    const { db, sealer } = this.#states;
    const rows = await listOpenQuestions(db, run);
    const opened = await Promise.all(rows.map(({ request }) => sealer.tryToOpen<Asked>(request)));
    return rows.flatMap(({ run, key, asked_at, expires_at, problem }, index) => {
      const asked = opened[index];
      if (!asked) return [];
      // A client must get plain numbers. The answer is checked against the stored request, which has every digit.
      asked.request = withPlainBounds(asked.request);
      const { params } = asked.request;
      if (problem && params?.message) asked.request.params = { ...params, message: `${params.message}\n\n${problem}` };
      return { run, key, askedAt: asked_at, expiresAt: expires_at, ...asked };
    });
  }

  /** Whether it is open or not. */
  async find(run: string, key: string): Promise<Asked & { expiresAt: number }> {
    const row = await getQuestion(this.#states.db, run, key);
    if (!row) throw new PatchbayError('not_found', `The run "${run}" has no question "${key}". It may have ended.`);
    return { ...(await this.#states.sealer.open<Asked>(row.request)), expiresAt: row.expires_at };
  }

  /**
   * Stores a result. An invalid one leaves the question open, and is thrown as `invalid_arguments`. A question with
   * approvers takes only a signed one, and only the inbox signs.
   */
  async answer(run: string, key: string, given: unknown, identity: Identity, signature?: Signature): Promise<void> {
    const { request, secondPerson, expiresAt } = await this.find(run, key);
    if (secondPerson && !signature) throw new PatchbayError('forbidden', 'Only an approver can answer this question.');
    if (expiresAt <= Date.now())
      throw new PatchbayError('expired', 'This question has expired. Call the tool again to be asked anew.');
    const { result, faults } = await checkResult(request, given);
    if (faults) {
      const problem = `The answer does not fit: ${faults.join('; ')}. Answer again.`;
      if (!secondPerson) await updateOpenQuestion(this.#states.db, run, key, { problem });
      throw new PatchbayError('invalid_arguments', problem);
    }
    if (!(await this.reply(run, key, { result, signature }, identity)))
      throw new PatchbayError('conflict', 'This question has been answered or withdrawn already.');
  }

  /** For a client that is asked again anyway: late, unknown and invalid answers are ignored. */
  async answerAll(run: string, answers: Record<string, unknown>, keys: string[], identity: Identity): Promise<void> {
    for (const key of keys.filter((known) => Object.hasOwn(answers, known))) {
      await this.answer(run, key, answers[key], identity).catch((error) => {
        if (!(error instanceof PatchbayError) || error.status >= 500) throw error;
      });
    }
    await this.#states.wake(run);
  }

  async reply(run: string, key: string, reply: Reply, { caller }: Identity): Promise<boolean> {
    const answer = await this.#states.sealer.seal(reply);
    return updateOpenQuestion(this.#states.db, run, key, {
      status: 'answered',
      answer,
      answered_by: caller.name ?? caller.id,
    });
  }

  /** False if an answer came first. */
  close(run: string, key: string): Promise<boolean> {
    return updateOpenQuestion(this.#states.db, run, key, { status: 'closed' });
  }
}

export async function checkResult(
  request: ClientRequest,
  given: unknown,
): Promise<{ result?: unknown; faults?: string[] }> {
  const { specTypeSchemas } = await import('@modelcontextprotocol/server');
  const schema = specTypeSchemas[RESULT_SCHEMAS[request.method as keyof typeof RESULT_SCHEMAS]];
  // The protocol's schema knows no long numbers, so it sees their digits as text, and the fields are taken as given.
  const checked = schema['~standard'].validate(JSON.parse(JSON.stringify(given ?? null)));
  if (checked.issues) return { faults: [`it is not a valid result of ${request.method}`] };
  const answer = checked.value as Answer;
  if (!isForm(request) || answer.action !== 'accept') return { result: answer };
  const form = request.params?.requestedSchema as PlainObject;
  // What was not asked for must not reach the steps as if it had been checked.
  const fields = Object.entries((given as Answer).content ?? {}).filter(([name]) =>
    Object.hasOwn(form.properties ?? {}, name),
  );
  const content = settleValues(new SchemaCheck(form, true), Object.fromEntries(fields), false);
  return Array.isArray(content) ? { faults: content } : { result: { ...answer, content } };
}
