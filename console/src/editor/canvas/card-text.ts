import { isNested } from '../../../../src/authoring/edit/edit-value.ts';
import { isPlainObject } from '../../../../src/base/plain-object.ts';
import { withoutBraces } from '../draft/outline.ts';
import { asList, asMap, asText } from '../forms/schema-shapes.ts';
import type { EditorText } from '../messages.ts';
import type { Card } from './layout.ts';

export interface CardText {
  /** Chooses the icon. */
  kind: string;
  /** What sort of node it is, such as "MCP Tool". */
  type: string;
  title: string;
  detail: string;
}

/** The settings that say most about a step, in the order that they read well. */
const TELLING = ['method', 'path', 'url', 'command', 'script', 'query', 'tool', 'prompt', 'message', 'in'];

/** A value in a few words. */
function gist(value: unknown): string {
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
  const telling = TELLING.filter((key) => !isPlainObject(value[key]))
    .map((key) => gist(value[key]))
    .filter(Boolean);
  return telling.join(' ') || asText(value.connection) || Object.keys(value).join(', ');
}

export function describeCard(card: Card, text: EditorText, serverId: string): CardText {
  const named = (kind: string, title: string, detail: string): CardText => {
    const type = text.kinds[kind] ?? kind;
    return { kind, type, title: title || type, detail };
  };
  switch (card.role) {
    case 'trigger':
      return named('trigger', '', asText(card.data.name) || serverId);
    case 'service':
      return named('service', '', [gist(card.data.service), ...asList(asMap(card.data.service).args)].join(' '));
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
      const kind = form?.name ?? 'unknown';
      const id = asText(value.id);
      const detail = 'if' in value && !id ? text.onlyIf(gist(value.if)) : gist(value[kind]);
      return named(kind, id, detail || (id ? (text.kinds[kind] ?? kind) : ''));
    }
  }
}
