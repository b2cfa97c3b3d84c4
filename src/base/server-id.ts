export const SERVER_ID = /^[a-z0-9-]{1,24}$/;

/** `<server>/<tool>`. */
export const TOOL_REFERENCE = /^[a-z0-9-]{1,24}\/.+$/;

/** `<server>/<name>`, where either part may have `*` in it. */
export const REFERENCE_PATTERN = /^[a-z0-9*-]+\/.+$/;
