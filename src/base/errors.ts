/** Every stable error code, with the HTTP status that it has unless the error states its own. */
const STATUS_BY_CODE = {
  invalid_request: 400,
  invalid_arguments: 400,
  missing_capability: 400,
  unauthorized: 401,
  forbidden: 403,
  declined: 403,
  not_connected: 403,
  not_found: 404,
  unknown_tool: 404,
  conflict: 409,
  expired: 410,
  limit_exceeded: 413,
  invalid_definition: 422,
  failed: 422,
  rate_limited: 429,
  cancelled: 499,
  internal: 500,
  interrupted: 500,
  invalid_output: 500,
  expression_error: 500,
  code_error: 500,
  sql_error: 500,
  missing_env: 500,
  blocked_address: 500,
  connection_failed: 502,
  upstream_error: 502,
  outcome_unknown: 502,
  model_error: 502,
  service_unavailable: 503,
  store_unavailable: 503,
  overloaded: 503,
  timeout: 504,
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

export interface ErrorOptions {
  status?: number;
  /**
   * `unsent`: the other side did nothing (never sent, or refused with 429), so even a write may be tried again.
   * `transient`: it may clear up, but the other side may have acted, so only a safe step is tried again.
   */
  retry?: 'unsent' | 'transient';
  retryAfterMs?: number;
  /** Facts for the record and for `onError: continue`, such as an upstream's status and body. */
  details?: Record<string, unknown>;
  cause?: unknown;
}

/** An error as records, the API and later steps see it. */
export interface ErrorData {
  code: ErrorCode;
  message: string;
  step?: string;
  details?: Record<string, unknown>;
}

/** The one error class. Its message names the cause, the place and the remedy, and may be shown to the caller. */
export class PatchbayError extends Error {
  readonly code: ErrorCode;
  readonly status: number;
  readonly retry: ErrorOptions['retry'];
  readonly retryAfterMs: number | undefined;
  readonly details: Record<string, unknown> | undefined;
  /** The innermost step that failed; the engine fills it in. */
  step: string | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = 'PatchbayError';
    this.code = code;
    this.status = options.status ?? STATUS_BY_CODE[code];
    this.retry = options.retry;
    this.retryAfterMs = options.retryAfterMs;
    this.details = options.details;
  }

  toJSON(): ErrorData {
    return { code: this.code, message: this.message, step: this.step, details: this.details };
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toPatchbayError(error: unknown): PatchbayError {
  return error instanceof PatchbayError ? error : new PatchbayError('internal', messageOf(error), { cause: error });
}
