import type { ConnectionForm, StepForm } from '../../../src/serve/api/editor/form-schema.ts';
import type { EditorText } from './messages.ts';

type KindForm = StepForm | ConnectionForm;

export const kindLabel = (form: KindForm, text: EditorText): string =>
  text.translationOf(form.display)?.label ?? form.display.label ?? ('name' in form ? form.name : form.key);

export const kindSummary = (form: KindForm, text: EditorText): string =>
  text.translationOf(form.display)?.summary ?? form.summary;
