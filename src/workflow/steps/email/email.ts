import { z } from 'zod';
import { notOneAddress, readMailbox } from '../../connections/smtp/message.ts';
import { defineStep, type StepBuilder } from '../../engine/step-kind.ts';
import { compileParts, compileText, compileValue, hasExpression } from '../../expression/template.ts';
import type { Evaluate, TemplateSite } from '../../expression/types.ts';
import { connectionName, template } from '../fields.ts';
import { type EmailInput, toMessage } from './compose.ts';

const addresses = z.union([template, z.array(template)]);

const attachment = z.strictObject({
  filename: template.describe('Its name.'),
  text: template.optional().describe('Its content, as text.'),
  base64: template.optional().describe('Its content, in base64.'),
  mediaType: template.optional().describe('By default it follows the name.'),
});

export const emailStep = defineStep({
  name: 'email',
  summary: 'Sends a mail.',
  output: '`messageId`, and the addresses that the server `accepted`. The step fails if it refused any.',
  example: `email:
  connection: mail
  to: team@example.com
  subject: Order \${{ args.id }} has shipped
  text: It left the warehouse today.`,
  settings: z
    .strictObject({
      connection: connectionName('smtp').describe('An `smtp` connection.'),
      to: addresses.describe('One address, or a list of them.'),
      subject: template.describe('One line.'),
      text: template.optional().describe('The body as plain text.'),
      html: template.optional().describe('The body as HTML. Values in it are escaped, unless one is the whole of it.'),
      attachments: z
        .union([z.array(attachment), template])
        .optional()
        .describe('Files, each with `text` or `base64`.'),
      cc: addresses.optional().describe('Those who get a copy.'),
      bcc: addresses.optional().describe('Those who get a copy that the others cannot see.'),
      replyTo: addresses.optional().describe('Where replies go.'),
      from: template.optional().describe("The sender. By default the connection's."),
    })
    .refine(({ text, html }) => text !== undefined || html !== undefined, 'Give "text", "html" or both.'),
  display: {
    label: 'Send mail',
    icon: 'mail',
    color: 'amber',
    subtitle: ['to'],
    labels: { html: 'HTML', cc: 'Cc', bcc: 'Bcc' },
    offer: ['text'],
    zh: {
      label: '发送邮件',
      summary: '发送一封邮件。',
      fields: {
        connection: ['连接', '一个 `smtp` 连接。'],
        to: ['收件人', '一个地址，或地址列表。'],
        subject: ['主题', '一行文字。'],
        text: ['文本', '纯文本内容。'],
        html: ['HTML', 'HTML 正文。其中的值会被转义，除非整个正文就是一个表达式。'],
        attachments: ['附件', '文件列表，每个带 `text` 或 `base64`。'],
        filename: ['文件名', '附件的名称。'],
        base64: ['Base64', '以 Base64 表示的内容。'],
        mediaType: ['媒体类型', '默认根据文件名判断。'],
        cc: ['抄送', '收到副本的人。'],
        bcc: ['密送', '收到副本且对其他人不可见的人。'],
        replyTo: ['回复地址', '回信发往的地址。'],
        from: ['发件人', '默认使用连接的发件人。'],
      },
    },
  },
  needsAdmin: false,
  replay: { defaults: { messageId: '', accepted: [] } },
  compile({ connection: name, subject, text, html, ...rest }, build) {
    const connection = build.connection(name, 'smtp', ['connection']);
    for (const key of ['from', 'to', 'cc', 'bcc', 'replyTo'] as const) checkWritten(rest[key], key, build);
    const values = compileValue(rest, build.site()) as Evaluate<object>;
    const subjectOf = compileText(subject, build.site('subject'));
    const textOf = text === undefined ? undefined : compileText(text, build.site('text'));
    const htmlOf = html === undefined ? undefined : compileHtml(html, build.site('html'));
    return {
      effect: 'write',
      input: (scope): EmailInput => ({
        ...values(scope),
        subject: subjectOf(scope),
        text: textOf?.(scope),
        html: htmlOf?.(scope),
      }),
      run(input, { cancellation }) {
        const message = toMessage(input);
        return connection.health.observe(() => connection.get().send(message, cancellation));
      },
      describeWrite: ({ to }) => ({ what: `mail to ${[to].flat().join(', ').slice(0, 200)}` }),
    };
  },
});

function checkWritten(value: string | string[] | undefined, key: string, build: StepBuilder): void {
  for (const written of [value ?? []].flat()) {
    if (hasExpression(written) || readMailbox(written)) continue;
    build.problem([key], notOneAddress(written, `Each of "${key}"`), 'Write several as a list.');
  }
}

const escapeHtml = (text: string): string => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

function compileHtml(html: string, site: TemplateSite): Evaluate<string> {
  const parts = compileParts(html, site);
  const isWhole = parts.filter((part) => typeof part !== 'string' || part.trim() !== '').length === 1;
  const place = isWhole ? String : escapeHtml;
  return (scope) => parts.map((part) => (typeof part === 'string' ? part : place(part.evaluate(scope)))).join('');
}
