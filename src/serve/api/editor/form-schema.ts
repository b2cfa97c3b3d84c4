// Shared with the browser, so it imports only types.
import type { Display } from '../../../workflow/display.ts';
import type { Written } from '../../../workflow/written.ts';

/** The part of JSON Schema that forms are generated from, with the `field` marks of src/workflow/steps/fields.ts. */
export interface FormSchema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  examples?: unknown[];
  enum?: unknown[];
  const?: unknown;
  pattern?: string;
  minimum?: number;
  minItems?: number;
  properties?: Record<string, FormSchema>;
  required?: string[];
  additionalProperties?: FormSchema | boolean;
  items?: FormSchema;
  anyOf?: FormSchema[];
  oneOf?: FormSchema[];
  field?: string;
  connectionType?: string;
}

export interface StepForm {
  name: string;
  summary: string;
  output: string;
  display: Display;
  /** The setting that names a variable for the steps inside it. */
  variable?: string;
  settings: FormSchema;
}

export interface ConnectionForm {
  key: string;
  type: string;
  summary: string;
  display: Display;
  suggestedName: string;
  /** The settings that an editor may write. Without them, only an admin can add one. */
  editorSettings?: readonly string[];
  settings: FormSchema;
}

/** Everything that a server file may hold. */
export interface Forms {
  server: FormSchema;
  service: FormSchema;
  tools: FormSchema;
  resources: FormSchema;
  prompts: FormSchema;
  trigger: FormSchema;
  commonStep: FormSchema;
  steps: StepForm[];
  connections: ConnectionForm[];
  written: Written;
}
