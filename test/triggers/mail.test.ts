import fc from 'fast-check';
import addressparser from 'nodemailer/lib/addressparser';
import MailComposer from 'nodemailer/lib/mail-composer';
import { expect, test } from 'vitest';
import { readMailbox } from '../../src/workflow/connections/smtp/message.ts';
import { MAIL_USER, startSmtp } from '../support/smtp.ts';
import { openTool, problemsOf } from '../support/workspace.ts';

const STEP = `
steps:
  - email:
      connection: mail
      to: \${{ args.to ?? 'ana@example.com' }}
      bcc: \${{ args.bcc }}
      subject: "报告: \${{ args.subject ?? '' }}"
      text: Hello \${{ args.name ?? '' }}
      html: <p title="\${{ args.name ?? '' }}">Hello \${{ args.name ?? '' }}</p>
      attachments: \${{ args.files }}
    retry: { times: 2, delay: 10ms }`;

async function openMail({ url = (smtp) => smtp.url, more = '' } = {}) {
  const smtp = await startSmtp();
  const top = `connections: { mail: { smtp: "\${{ env.SMTP_URL }}", ${more} } }`;
  return { smtp, send: await openTool(STEP, { top, env: { SMTP_URL: url(smtp) } }) };
}

test('a mail arrives with its text, HTML and attachments, and its values stay text', async () => {
  const { smtp, send } = await openMail();
  const files = [
    { filename: '销售.csv', text: '名,数\n甲,1\n' },
    { filename: 'dot.png', base64: 'AP8A/w==', mediaType: 'image/png' },
  ];
  const to = ['安娜 <ana@example.com>', '"Li, Bo" <bo@example.com>'];
  const { data, record } = await send({ to, bcc: 'cy@example.com', subject: '一月', name: '<b>"&', files });
  const [mail] = smtp.mails;
  expect(data).toEqual({
    messageId: mail.messageId,
    accepted: ['ana@example.com', 'bo@example.com', 'cy@example.com'],
  });
  expect(mail).toMatchObject({ subject: '报告: 一月', text: 'Hello <b>"&', envelope: data.accepted });
  expect(mail.html).toBe('<p title="&#60;b&#62;&#34;&#38;">Hello &#60;b&#62;&#34;&#38;</p>');
  expect([mail.from.text, mail.bcc]).toEqual([MAIL_USER.username, undefined]);
  expect(mail.to.value.map(({ name }) => name)).toEqual(['安娜', 'Li, Bo']);
  expect(mail.attachments.map(({ filename, contentType, content }) => [filename, contentType, content])).toEqual([
    ['销售.csv', 'text/csv', Buffer.from(files[0].text)],
    ['dot.png', 'image/png', Buffer.from([0, 255, 0, 255])],
  ]);
  expect(JSON.stringify(record)).not.toContain('w0rd');
});

test('a value can add no header, recipient or file', async () => {
  const { smtp, send } = await openMail();
  for (const args of [
    { to: 'ana@example.com, eve@example.com' },
    { to: 'ana@example.com\r\nBcc: eve@example.com' },
    { to: 'eve@example.com <ana@example.com>' },
    { to: 'all: ana@example.com, eve@example.com;' },
    { to: { address: 'eve@example.com' } },
    { to: [] },
    { files: [{ filename: 'a', path: 'servers/test.yaml' }] },
    { files: [{ filename: 'a', text: { path: 'servers/test.yaml' } }] },
    { files: [{ filename: 'a', text: '', mediaType: 'text/plain\r\nBcc: eve@example.com' }] },
  ])
    expect((await send(args)).error).toMatchObject({
      code: 'invalid_arguments',
      message: expect.stringMatching(/Nothing was sent/),
    });
  expect(smtp.mails).toEqual([]);
  await send({ subject: 'a\r\nBcc: eve@example.com', name: '\r\n.\r\nRCPT TO:<eve@example.com>' });
  expect(smtp.mails).toMatchObject([{ subject: '报告: a Bcc: eve@example.com', envelope: ['ana@example.com'] }]);
  expect(smtp.mails[0].headers.has('bcc')).toBe(false);
});

test('whatever is taken for one address is one address on the wire', () => {
  const piece = fc.constantFrom(...'a b@c.de x@y.z , ; : " < > ( ) \\ 名 é ='.split(' '), ' ', '\n');
  const name = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
  const written = fc.oneof(
    name,
    ...['$ <b@c.de>', '"$" <b@c.de>'].map((form) => name.map((text) => form.replace('$', text))),
  );
  fc.assert(
    fc.property(written, (text) => {
      const mailbox = readMailbox(text);
      fc.pre(!!mailbox);
      const composed = new MailComposer({ to: [mailbox] }).compile();
      const header = /^To:(.*(\r\n .*)*)/m.exec(composed.buildHeaders())[1];
      expect([composed.getEnvelope().to.length, addressparser(header, { flatten: true }).length]).toEqual([1, 1]);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test('each failure says what was sent, and no mail is sent twice', async () => {
  const { smtp, send } = await openMail();
  const outcome = async (to) => {
    const { error, record } = await send({ to });
    return [error?.code, error?.message, record.steps[0].attempts, smtp.mails.splice(0).length];
  };
  const says = (pattern) => expect.stringMatching(pattern);
  expect(await outcome('nobody@example.com')).toEqual([
    'upstream_error',
    says(/nobody@.*550 No such user.*Nothing was sent/),
    1,
    0,
  ]);
  expect(await outcome(['ana@example.com', 'nobody@example.com'])).toEqual([
    'upstream_error',
    says(/sent to ana@.*refused nobody@/),
    1,
    1,
  ]);
  expect(await outcome('busy@example.com')).toEqual([undefined, undefined, 2, 1]);
  expect(await outcome('silent@example.com')).toEqual(['outcome_unknown', says(/may have been sent/), 1, 1]);
  await smtp.close();
  expect(await outcome('ana@example.com')).toEqual([
    'connection_failed',
    says(/cannot be reached.*nothing was sent/),
    3,
    0,
  ]);
});

test('a wrong password and an untrusted certificate send nothing', async () => {
  const wrong = await openMail({
    url: ({ address }) => `smtp://${address}`,
    more: 'username: a@b.c, password: wrong-9f2c',
  });
  expect((await wrong.send()).error.message).toMatch(/refused the sign-in/);
  const untrusted = await openMail({ more: 'startTls: true' });
  expect((await untrusted.send()).error.message).toMatch(/no trusted encryption/);
  expect([...wrong.smtp.mails, ...untrusted.smtp.mails]).toEqual([]);
});

test('an address that is written wrongly is a load error', async () => {
  const problems = await problemsOf(`
connections: { mail: { smtp: "smtp://localhost" } }
tools: { tell: { steps: [email: { connection: mail, to: "a@b.c, d@e.f", subject: a, text: b }] } }`);
  expect(problems).toEqual([expect.stringMatching(/must be one address.*as a list/)]);
});
