// Shared with the browser, so it imports nothing.

/** The part of JSON Schema that forms are generated from, with the `field` marks of src/workflow/steps/fields.ts. */
export interface FormSchema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  examples?: unknown[];
  enum?: unknown[];
  const?: unknown;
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
  settings: FormSchema;
}

export interface ConnectionForm {
  key: string;
  type: string;
  summary: string;
  settings: FormSchema;
}

/** Everything that a server file may hold. */
export interface Forms {
  server: FormSchema;
  service: FormSchema;
  tools: FormSchema;
  resources: FormSchema;
  prompts: FormSchema;
  commonStep: FormSchema;
  steps: StepForm[];
  connections: ConnectionForm[];
}
