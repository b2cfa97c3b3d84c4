import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { valueAt } from '../../base/value-paths.ts';
import { resolvePointer } from '../../workflow/definition/json-schema-check.ts';
import type { Entry } from '../../workflow/definition/load-server.ts';
import type { Workflow } from '../../workflow/definition/workflow.ts';
import { hasExpression } from '../../workflow/expression/template.ts';
import { distinct, type Finding, type ServerInPlace } from './finding.ts';

const SAME_OBJECT = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else'];
const OTHER_NAMES = ['additionalProperties', 'unevaluatedProperties', 'patternProperties'];

/** Names that a workflow reads from `args`, or sends in a `call`, and that nothing declares: what a rename leaves. */
export function undeclaredArguments({ server: { definition }, composition }: ServerInPlace): Finding[] {
  if (!definition) return [];
  const { tools, prompts, resources, file } = definition;

  function* readBy(item: Entry<unknown> & { workflow: Workflow }, names: string[] | undefined, where: string) {
    for (const { name, member, path } of item.workflow.reads) {
      if (name !== 'args' || !names || names.includes(member)) continue;
      const message = `"${item.name}" reads args.${member}, which is not in its "${where}", so no caller knows to send it.`;
      yield { path, message, remedy: `${suggestName(member, names)} Declare it there, or correct the name.`.trim() };
    }
    for (const { reference, path } of item.workflow.calls) {
      const target = composition.find(reference)?.tool;
      const taken = target?.settings && declaredNames(target.listing.inputSchema);
      const place = path.with(-1, 'args');
      const sent = valueAt(file.data, place);
      for (const key of isPlainObject(sent) ? Object.keys(sent) : []) {
        if (!taken || taken.includes(key) || hasExpression(key)) continue;
        const message = `${reference} has no argument "${key}".`;
        yield { path: [...place, key], message, remedy: suggestName(key, taken) || 'Remove it.' };
      }
    }
  }

  return distinct([
    ...tools.flatMap((tool) => [...readBy(tool, declaredNames(tool.settings.input), 'input')]),
    ...prompts.flatMap((prompt) => [...readBy(prompt, Object.keys(prompt.settings.arguments ?? {}), 'arguments')]),
    ...resources.flatMap((resource) => [...readBy(resource, variablesOf(resource.settings.uri), 'uri')]),
  ]);
}

const variablesOf = (uri = ''): string[] =>
  [...uri.matchAll(/\{[+#./;?&]?([^{}]+)\}/g)].flatMap(([, list = '']) =>
    list.split(',').map((name) => name.replace(/\*$|:\d+$/, '').trim()),
  );

/** `undefined` for a schema that says it takes other names too. */
function declaredNames(root: unknown): string[] | undefined {
  const names: string[] = [];
  const parts = new Set<unknown>([root]);
  for (const part of parts) {
    if (!isPlainObject(part)) continue;
    if (OTHER_NAMES.some((keyword) => part[keyword])) return undefined;
    names.push(...Object.keys(part.properties ?? {}), ...[part.required ?? []].flat().map(String));
    const dependent = Object.values((part.dependentSchemas ?? {}) as PlainObject);
    for (const inner of [...SAME_OBJECT.flatMap((keyword) => part[keyword] ?? []), ...dependent]) parts.add(inner);
    if (typeof part.$ref === 'string') parts.add(resolvePointer(root, part.$ref));
  }
  return names;
}
