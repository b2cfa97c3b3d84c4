import { PatchbayError } from 'patchbay-mcp';
import { isMap, isTyped } from './values.js';

// Operators come only from the file. Whatever an expression gives is a value, however it looks.

const SCRIPT_KEYS = new Set(['$where', '$function', '$accumulator']);

const isExpression = (written) => typeof written === 'string' && written.includes('${{');

/** When the file loads. `path` leads to `written`. */
export function checkOperators(written, path, problem, inScript = false) {
  if (inScript && isExpression(written))
    problem(path, 'A value cannot go into JavaScript that MongoDB runs.', 'Use "$expr" and its operators.');
  if (typeof written !== 'object' || written === null) return;
  for (const [key, inner] of Object.entries(written)) {
    const place = [...path, Array.isArray(written) ? Number(key) : key];
    if (isExpression(key)) problem(place, 'A key cannot hold ${{ }}: it could become an operator.', 'Write it out.');
    checkOperators(inner, place, problem, inScript || SCRIPT_KEYS.has(key));
  }
}

/**
 * When the step runs: compares `value` with the `written` setting that it came from. `readsFields` is true where
 * MongoDB takes text that starts with $ as the name of a field.
 */
export function assertOnlyValues(value, written, place, readsFields) {
  if (isExpression(written)) {
    // Left out of a filter, a condition would match every document.
    if (value === undefined)
      refuse(`${place} has no value. Make the argument required, or give it a default with "??".`);
    assertValue(value, place, readsFields);
  } else if (typeof written === 'object' && written !== null) {
    for (const [key, inner] of Object.entries(written)) {
      const isLiteral = key === '$literal' || key === '$match';
      assertOnlyValues(value[key], inner, `${place}.${key}`, !isLiteral && (readsFields || key === '$expr'));
    }
  }
}

function assertValue(value, place, readsFields) {
  if (readsFields && typeof value === 'string' && value.startsWith('$'))
    refuse(`${place} cannot start with $, which would name a field. To allow it, put it under "$literal" in the file.`);
  if (isTyped(value) || !(isMap(value) || Array.isArray(value))) return;
  for (const [key, inner] of Object.entries(value)) {
    if (key.startsWith('$')) refuse(`${place} cannot hold "${key}": only the server's file may name an operator.`);
    assertValue(inner, `${place}.${key}`, readsFields);
  }
}

function refuse(message) {
  throw new PatchbayError('invalid_arguments', message);
}
