import type { Path } from '../../../../src/base/source-place.ts';
import { valueAt } from '../../../../src/base/value-paths.ts';
import type { FormSchema } from '../../../../src/serve/api/editor/form-schema.ts';
import { flowAt, stepAt } from '../draft/outline.ts';
import type { Editor } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';

/** The key of the field that holds `path` in the selected node's form, if the form shows one. */
export function settingAt({ state: { data, selected }, flows, forms }: Editor, path: Path): string | undefined {
  function shownIn(schema: FormSchema | undefined, depth: number): string | undefined {
    const key = String(path[depth]);
    const setting = schema?.properties?.[key];
    const written = valueAt(data, path.slice(0, depth + 1)) !== undefined;
    return setting && written && setting.field !== 'steps' && key !== 'id' ? key : undefined;
  }
  const flow = flowAt(flows, selected);
  const form = stepAt(flow, selected)?.form;
  const depth = selected.length;
  if (form && path[depth] === form.name)
    return form.settings.properties ? shownIn(form.settings, depth + 1) : form.name;
  if (form) return shownIn(forms.commonStep, depth);
  if (flow) return shownIn(forms[flow.section], flow.path.length);
  // A trigger's tool and its webhook have controls of their own, so their problems go under the form.
  if (selected[0] === 'triggers')
    return path[depth] === 'tool' || path[depth] === 'webhook' ? undefined : shownIn(forms.trigger, depth);
  const connection =
    selected[0] === 'connections' && forms.connections.find(({ key }) => key in asMap(valueAt(data, selected)));
  return connection ? shownIn(connection.settings, depth) : undefined;
}
