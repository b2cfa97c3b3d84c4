import { createContext, useContext } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { FormSchema } from '../../../../src/serve/api/editor/form-schema.ts';
import type { Display } from '../../../../src/workflow/display.ts';

/** What the expressions in a form can name. */
export interface FormScope {
  /** Whose settings these are: a part of the file, such as `tools`, or a kind, which brings its own words. */
  owner: string | Display;
  /** The names in scope, with the last run's values where there are any. */
  known: PlainObject;
  /** The run to preview with, and for each loop variable the path of the step that brings it in. */
  preview?: { run: string; variables: Record<string, string> };
  /** In a connection or a service: `env` is in scope, and new variables' names start with this. */
  variablePrefix?: string;
}

export const FormScopeContext = createContext<FormScope>({ owner: '', known: {} });
export const useFormScope = (): FormScope => useContext(FormScopeContext);

export interface ControlProps<Value = unknown> {
  /** The setting's key. */
  name: string;
  label: string;
  value: Value;
  /** `undefined` removes the setting. */
  onChange(value: unknown): void;
}

export interface SchemaControlProps extends ControlProps {
  schema: FormSchema;
}
