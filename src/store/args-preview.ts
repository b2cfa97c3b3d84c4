export const PREVIEW_CHARACTERS = 200;

/** A list reads a body up to this long, and makes the preview from its request. A longer one's is in its head. */
export const SHORT_BODY = 2000;

export const previewOf = (argsJson: string): string =>
  argsJson.length > PREVIEW_CHARACTERS ? `${argsJson.slice(0, PREVIEW_CHARACTERS)}…` : argsJson;

export const argumentsIn = (request: unknown): unknown =>
  (request as { params?: { arguments?: unknown } } | null)?.params?.arguments;

export const previewIn = (body: string): string =>
  previewOf(JSON.stringify(argumentsIn(JSON.parse(body).request) ?? {}));
