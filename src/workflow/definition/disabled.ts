import { parseDocument } from 'yaml';

const parse = (source: string) =>
  parseDocument(source.replace(/^\uFEFF/, ''), { merge: true, intAsBigInt: true, logLevel: 'error' });

/** Whether a server file says `disabled: true`. A server must be stoppable even while its file is not valid YAML. */
export function saysDisabled(source: string): boolean {
  if (!source.includes('disabled')) return false;
  try {
    const document = parse(source);
    if (document.errors.length === 0) return document.toJS().disabled === true;
  } catch {
    // The line decides, as for any other syntax error.
  }
  return /^\uFEFF?disabled[ \t]*:[ \t]+true\b/m.test(source);
}

/** A valid file's text with `disabled: true`, to load but never to save: its layout is not kept. */
export function disabledCopy(source: string): string {
  if (saysDisabled(source)) return source;
  const document = parse(source);
  document.set('disabled', true);
  return String(document);
}
