import { type ReactNode, useMemo } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { runScope } from '../../../../src/serve/api/editor/run-scope.ts';
import { useApi } from '../../api/hooks.ts';
import { type Flow, type StepOutline, visibleAt } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { type FormScope, FormScopeContext } from '../forms/form-scope.ts';
import { asMap, asText } from '../forms/schema-shapes.ts';

const namesOnly = (names: string[]): PlainObject => Object.fromEntries(names.map((name) => [name, undefined]));

/** Before any run, a step's members are those that its kind's description of its output starts with. */
function expectedOutput({ form }: StepOutline): PlainObject {
  const output = form?.output.startsWith('`') ? form.output : '';
  return namesOnly(Array.from(output.matchAll(/`(\w+)`/g), ([, name = '']) => name));
}

function argumentNames({ value }: Flow): string[] {
  const inUri = Array.from(asText(value.uri).matchAll(/\{\W?(\w+)/g), ([, name = '']) => name);
  return [...Object.keys(asMap(asMap(value.input).properties)), ...Object.keys(asMap(value.arguments)), ...inUri];
}

/** Tells the fields inside what an expression at `path` can name, with the values from the tool's last run. */
export function WorkflowScope({
  flow,
  path,
  owner,
  children,
}: {
  flow: Flow;
  path: Path;
  owner: FormScope['owner'];
  children: ReactNode;
}) {
  const { id, run: shown, checked, readOnly } = useEditor();
  const tool = checked?.names[flow.key];
  const isOwn = shown?.tool === tool && shown?.steps.length !== 0;
  const last = useApi(
    'GET /api/editor/files/:id/last-run',
    { params: { id }, query: { tool: tool ?? '' } },
    { enabled: !!tool && !isOwn },
  );
  const run = isOwn ? shown : last.data?.run;
  const scope = useMemo(() => {
    const visible = visibleAt(flow.steps, path);
    const variables = Object.fromEntries(
      [...visible.variables].map(([name, step]) => [name, step.path.slice(2).join('.')]),
    );
    const values = run ? runScope(run, variables) : {};
    const outputs = asMap(values.steps);
    const known = {
      request: namesOnly(['id', 'method', 'params']),
      ...namesOnly(Object.keys(variables)),
      ...values,
      caller: { ...namesOnly(['id', 'name', 'email', 'scopes', 'claims']), ...asMap(values.caller) },
      args: { ...namesOnly(argumentNames(flow)), ...asMap(values.args) },
      steps: Object.fromEntries([...visible.steps].map(([id, step]) => [id, outputs[id] ?? expectedOutput(step)])),
    };
    return { owner, known, preview: run && !readOnly ? { run: run.id, variables } : undefined };
  }, [flow, path, owner, run, readOnly]);
  return <FormScopeContext value={scope}>{children}</FormScopeContext>;
}
