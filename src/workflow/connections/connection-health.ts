import { PatchbayError } from '../../base/errors.ts';

const UNUSABLE = new Set(['connection_failed', 'outcome_unknown', 'missing_env', 'invalid_definition']);
const ANSWERED = new Set(['sql_error', 'upstream_error']);

/** What the latest use of a connection saw. Nothing is sent only to find out. */
export class ConnectionHealth {
  /** Why that use failed, if the fault was the connection's and not the request's. */
  failure: string | undefined;
  readonly #isPersonal: boolean;

  constructor(isPersonal = false) {
    this.#isPersonal = isPersonal;
  }

  async observe<T>(use: () => Promise<T>): Promise<T> {
    try {
      const value = await use();
      this.failure = undefined;
      return value;
    } catch (error) {
      // Anything else, such as a cancelled call, says nothing of the other side.
      if (error instanceof PatchbayError && isUnusable(error)) this.failure = this.#shown(error);
      else if (error instanceof PatchbayError && ANSWERED.has(error.code)) this.failure = undefined;
      throw error;
    }
  }

  /** Every viewer sees a server's health, and the message of a personal call may hold its caller's data. */
  #shown({ code, message, details }: PatchbayError): string | undefined {
    if (!this.#isPersonal || code === 'missing_env' || code === 'invalid_definition') return message;
    return details?.status === 401 ? undefined : `A caller's request failed with ${details?.status ?? code}.`;
  }
}

/** An API that refuses the connection's credential, or fails on its own side, is as useless as one out of reach. */
function isUnusable({ code, details }: PatchbayError): boolean {
  const status = Number(details?.status);
  return UNUSABLE.has(code) || (code === 'upstream_error' && (status === 401 || status >= 500));
}

/** A server is down when all of its connections fail, and degraded when some do. `undefined` when none does. */
export function connectionTrouble(
  connections: readonly { name: string; health: ConnectionHealth }[],
): { status: 'degraded' | 'down'; lastError: string } | undefined {
  const failing = connections.filter(({ health }) => health.failure);
  if (failing.length === 0) return undefined;
  const lastError = failing.map(({ name, health }) => `Connection "${name}": ${health.failure}`).join(' ');
  return { status: failing.length === connections.length ? 'down' : 'degraded', lastError };
}
