import { applyEdits } from '../../../authoring/edit/apply-edits.ts';
import type { Publisher } from '../../../authoring/publish/publisher.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject } from '../../../base/exact-json.ts';
import { safeNames } from '../../../base/safe-names.ts';
import { valueAt } from '../../../base/value-paths.ts';
import { isError } from '../../../workflow/definition/problems.ts';
import { YamlFile } from '../../../workflow/definition/yaml-file.ts';

const SECTIONS: unknown[] = ['tools', 'resources', 'prompts'];
/** A file is checked in stages, and one stage's errors hide those of the next. */
const MOST_ROUNDS = 5;

/** Each tool's published name, by its key. */
export function toolNames(file: YamlFile): Record<string, string> {
  const tools = valueAt(file.data, ['tools']);
  const keys = isPlainObject(tools) ? Object.keys(tools) : [];
  return Object.fromEntries(safeNames(keys).map((name, index) => [keys[index], name]));
}

function keyOf(source: string, tool: string): string | undefined {
  const names = toolNames(new YamlFile('', source));
  return Object.keys(names).find((key) => names[key] === tool) ?? (Object.hasOwn(names, tool) ? tool : undefined);
}

/**
 * The draft less its other tools, resources and prompts that have errors, so that unfinished work does not stop this
 * tool from being tried. If that is not enough, the draft as it is: its errors then have the lines that the author sees.
 */
export async function runnableDraft(publisher: Publisher, id: string, draft: string, tool: string): Promise<string> {
  const wanted = keyOf(draft, tool);
  let source = draft;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const broken = (await publisher.check(id, source)).problems.filter(isError).map(({ path }) => path.slice(0, 2));
    if (broken.length === 0) return keyOf(source, tool) === wanted ? source : draft;
    const areElsewhere = broken.every(
      ([section, key]) => SECTIONS.includes(section) && key !== undefined && !(section === 'tools' && key === wanted),
    );
    if (!areElsewhere) break;
    try {
      source = applyEdits(
        source,
        broken.map((path) => ({ op: 'remove', path })),
      );
    } catch (error) {
      // Such as a broken tool that holds an anchor which is in use.
      if (error instanceof PatchbayError) break;
      throw error;
    }
  }
  return draft;
}
