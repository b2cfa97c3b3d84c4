import { PatchbayError } from '../../../base/errors.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';

/** `${VAR}`, `${VAR:-default}`, `${env:VAR}`, `${input:id}` and the editors' own, such as `${workspaceFolder}`. */
const REFERENCE = /\$\{((?:[A-Za-z_]\w*(?::[^{}]*)?)|\/)\}/;

/** Gemini CLI reads `$name` anywhere. In any other file that is text, unless it can hardly be anything but a variable. */
const BARE_REFERENCE = { anywhere: /\$([A-Za-z_]\w*)/g, plain: /(?<=^|[\s=:/,])\$([A-Z][A-Z\d_]+)(?=$|[\s/@:&,])/g };

/** Writes `$VAR`, and Windows' `%VAR%` as a whole value, as `${VAR}`. */
export const withBraces = (text: string, isGemini: boolean): string =>
  text.replace(BARE_REFERENCE[isGemini ? 'anywhere' : 'plain'], '${$1}').replace(/^%([A-Z][A-Z\d_]{2,})%$/, '${$1}');

export const hasReference = (text: string): boolean => REFERENCE.test(text);

export interface Variables {
  /** The variable that stands for a value that VS Code would prompt for. */
  input(id: string): string;
  projectFolder(): string;
  onRequired(name: string): void;
}

function translate(reference: string, variables: Variables): string {
  if (/^workspace(Folder|Root)$/.test(reference)) return escapeTemplate(variables.projectFolder());
  if (reference === 'workspaceFolderBasename') return escapeTemplate(variables.projectFolder().replace(/.*[\\/]/, ''));
  if (reference === 'userHome') return '${{ env.HOME ?? env.USERPROFILE }}';
  if (reference === '/' || reference === 'pathSeparator') return '/';
  if (reference.startsWith('input:')) return `\${{ env.${variables.input(reference.slice('input:'.length))} }}`;
  const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(reference) ?? [];
  if (!name) {
    throw new PatchbayError('invalid_request', `Only the client knows \${${reference}}. Write its value in its place.`);
  }
  if (fallback !== undefined) return `\${{ env.${name} ?? ${JSON.stringify(fallback)} }}`;
  variables.onRequired(name);
  return `\${{ env.${name} }}`;
}

/** Turns a client's variables into expressions. All other text stays text. */
export function toTemplate(text: string, variables: Variables): string {
  return text
    .split(REFERENCE)
    .map((part, at) => (at % 2 === 1 ? translate(part, variables) : escapeTemplate(part)))
    .join('');
}
