import { Document, isScalar, isSeq, type Node, visit, type YAMLMap } from 'yaml';
import type { PlainObject } from '../../../base/exact-json.ts';
import { EXACT_NUMBER_TAG } from '../../exact-number-tag.ts';

const LONGEST_INLINE = 120;

/** The file as a person would lay it out: short schemas on one line, and a blank line between tools. */
export function serverText(server: PlainObject): string {
  const document = new Document(server, { aliasDuplicateObjects: false, customTags: [EXACT_NUMBER_TAG] });
  const top = document.contents as YAMLMap<Node, YAMLMap<Node, YAMLMap>>;
  const toolsAt = top.items.findIndex(({ key }) => isScalar(key) && key.value === 'tools');
  const tools = top.items[toolsAt]?.value?.items ?? [];
  for (const { key } of [...top.items.slice(toolsAt - 1), ...tools.slice(1)]) key.spaceBefore = true;
  // Unquoted, this key would merge its value into the map around it.
  visit(document, {
    Pair(_, { key }) {
      if (isScalar(key) && key.value === '<<') key.type = 'QUOTE_DOUBLE';
    },
  });
  for (const tool of tools) {
    const rules = tool.value?.getIn(['steps', 0, 'http', 'bodyFields', 'variants']);
    for (const part of [tool.value?.get('input'), rules])
      visit(part as Node, {
        Seq(_, list) {
          list.flow = list.items.every(isScalar);
        },
        Map(_, map) {
          const values = map.items.flatMap(({ value }) => (isSeq(value) ? value.items : [value]));
          map.flow = values.every(isScalar) && values.join().length <= LONGEST_INLINE;
        },
      });
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: true });
}
