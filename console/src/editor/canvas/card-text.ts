import { isNested } from '../../../../src/authoring/edit/edit-value.ts';
import { isPlainObject } from '../../../../src/base/exact-json.ts';
import { withoutBraces } from '../draft/outline.ts';
import { asList, asMap, asText } from '../forms/schema-shapes.ts';
import { kindLabel } from '../kind-text.ts';
import type { EditorText } from '../messages.ts';
import type { Card } from './layout.ts';
import { type Look, lookOf, NODE_LOOKS } from './looks.ts';

export interface CardText {
  look: Look;
  /** What sort of node it is, such as "MCP Tool". */
  type: string;
  title: string;
  detail: string;
}

const SERVICE_SUBTITLE = ['url', 'command', 'script'];

/** A value in a few words. Of a map, the settings under `keys` say most. */
function gist(value: unknown, keys: readonly string[] = []): string {
  if (Array.isArray(value))
    return value
      .slice(0, 20)
      .filter((item) => item !== null && !isNested(item))
      .join(', ');
  if (!isPlainObject(value))
    return withoutBraces(
      String(value ?? '')
        .trim()
        .slice(0, 200),
    );
  const telling = keys
    .filter((key) => !isPlainObject(value[key]))
    .map((key) => gist(value[key]))
    .filter(Boolean);
  return telling.join(' ') || asText(value.connection) || Object.keys(value).join(', ');
}

export function describeCard(card: Card, text: EditorText, serverId: string): CardText {
  const named = (kind: keyof typeof NODE_LOOKS, title: string, detail: string): CardText => {
    const type = text.kinds[kind] ?? kind;
    return { look: NODE_LOOKS[kind], type, title: title || type, detail };
  };
  switch (card.role) {
    case 'trigger':
      return named('trigger', '', asText(card.data.name) || serverId);
    case 'otherTrigger': {
      const { kind, name, value } = card.trigger;
      const when = value.disabled ? text.disabled : asText(value[kind]) || text.kinds[kind];
      return named(kind, name, `${when} → ${asText(value.tool)}`);
    }
    case 'service':
      return named(
        'service',
        '',
        [gist(card.data.service, SERVICE_SUBTITLE), ...asList(asMap(card.data.service).args)].join(' '),
      );
    case 'include':
      return named('include', '', asList(card.data.include).join(', '));
    case 'flow':
      return named(
        card.flow.section,
        asText(card.flow.value.title) || card.flow.key,
        text.kinds[card.flow.section] ?? '',
      );
    case 'result': {
      const { result, content, messages } = card.flow.value;
      const given = result ?? content ?? messages;
      return named('result', '', given === undefined ? text.lastValue : gist(given));
    }
    case 'step': {
      const { form, value } = card.step;
      const type = form ? kindLabel(form, text) : (text.kinds.unknown ?? '');
      const id = asText(value.id);
      const detail =
        'if' in value && !id ? text.onlyIf(gist(value.if)) : form && gist(value[form.name], form.display.subtitle);
      return { look: lookOf(form?.display), type, title: id || type, detail: detail || (id ? type : '') };
    }
  }
}
