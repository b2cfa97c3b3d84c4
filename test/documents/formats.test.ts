import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { passagesOf } from '../../src/workflow/connections/documents/reading/passages.ts';
import { readFile } from '../../src/workflow/connections/documents/reading/read-file.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { at, paragraph, pdf, slides, word, workbook } from './files.ts';
import { folderWorkspace, openFolder } from './open-folder.ts';

vi.setConfig({ testTimeout: 60_000 });

/** The title, and then each passage as its page, heading and text. */
async function read(name, content) {
  const { document, problem } = await readFile(realpathSync(join(makeWorkspace({ [name]: content }), name)));
  return problem ?? [document.title, ...document.passages.map(({ page, heading, text }) => [page, heading, text])];
}

test('Markdown follows its headings, and is the same as Windows saves it', async () => {
  const text =
    '---\ntitle: Rules\n---\nLeave\n=====\nAsk first.\n\n## Sick\n```sh\n# no heading\n```\n# Pay\n\nMonthly.\n';
  const expected = [
    'Rules',
    [null, 'Leave', 'Ask first.'],
    [null, 'Leave > Sick', '```sh\n# no heading\n```'],
    [null, 'Pay', 'Monthly.'],
  ];
  expect(await read('a.md', text)).toEqual(expected);
  expect(await read('a.MD', `\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(expected);
  expect(await read('a.md', Buffer.from(`\ufeff${text}`, 'utf16le'))).toMatch(/not UTF-8.*UTF-16/);
  expect(await read('a.txt', Buffer.from('Grüße', 'latin1'))).toMatch(/not UTF-8.*ANSI/);
});

test("a comment between Markdown's blocks is not part of the document", async () => {
  const text = '<!-- Draft\n\n# Old\n-->\n# Leave\n\n<p>Ask<!-- or not --> first.</p>\n\n```\n<!-- shown -->\n```\n';
  expect(await read('a.md', text)).toEqual(
    await read('a.md', '# Leave\n\n<p>Ask first.</p>\n\n```\n<!-- shown -->\n```\n'),
  );
  expect(JSON.stringify(await read('a.md', text))).toMatch(/^\["Leave",.*Ask first.*shown/);
});

test('HTML gives what a reader sees', async () => {
  const html = `<title>Help</title><nav>Menu</nav><script>x()</script><h2>R&amp;D</h2><p>One <b>bold</b>
    word<ul><li>a<li>b</ul><table><tr><th>Site<th>Room<tr><td rowspan=2>Oslo<td>1<tr><td>2</table>`;
  expect(await read('a.html', html)).toEqual([
    'Help',
    [null, 'R&D', 'One bold word\n\n- a\n- b\n\n| Site | Room |\n|-|-|\n| Oslo | 1 |\n| Oslo | 2 |'],
  ]);
});

test('every passage of a table has its header, and no row is lost', async () => {
  const rows = Array.from({ length: 200 }, (_, row) => `E-${row};"a;\r\nb"`);
  const [, ...passages] = await read('a.csv', `\ufeffCode;Text\r\n${rows.join('\r\n')}`);
  expect(passages.length).toBeGreaterThan(2);
  expect(passages.flatMap(([, , text]) => text.replace('| Code | Text |\n|-|-|\n', '').split('\n'))).toEqual(
    rows.map((_, row) => `| E-${row} | a; b |`),
  );
  for (const [, , text] of passages) expect(text).toMatch(/^\| Code \| Text \|/);
});

test('Word gives headings in any language, footnotes and tables, and not what was deleted', async () => {
  const row = (...cells) => `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`;
  const edited =
    '<w:p><w:del><w:r><w:t>20</w:t></w:r></w:del><w:ins><w:r><w:t>25</w:t></w:r></w:ins><w:r><w:t> Tage</w:t><w:footnoteReference w:id="2"/></w:r></w:p>';
  const body = `${paragraph('Handbuch', 'berschrift1')}${paragraph('Urlaub', 'berschrift2')}${edited}<w:tbl>${row('Ort', 'Tage')}${row('Köln', '1')}</w:tbl>`;
  expect(await read('a.docx', word(body))).toEqual([
    'Handbuch',
    [null, 'Urlaub', '25 Tage [Since 2024.]\n\n| Ort | Tage |\n|-|-|\n| Köln | 1 |'],
  ]);
});

test('Word gives the numbers that it shows before headings, items and rows', async () => {
  const level = ([format, pattern, start = 1], depth) =>
    `<w:lvl w:ilvl="${depth}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${pattern}"/></w:lvl>`;
  const list = (id, definition, more = '') =>
    `<w:num w:numId="${id}"><w:abstractNumId w:val="${definition}"/>${more}</w:num>`;
  const define = (id, ...levels) =>
    `<w:abstractNum w:abstractNumId="${id}">${levels.map(level).join('')}</w:abstractNum>${list(id, id)}`;
  const numbering = [
    define(1, ['upperRoman', '%1.', 4], ['decimal', '%1.%2'], ['lowerLetter', '(%3)'], ['bullet', '•']),
    define(2, ['chineseCountingThousand', '第%1条', 19]),
    list(3, 2),
    list(4, 2, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="101"/></w:lvlOverride>'),
  ].join('');
  const item = (text, id, depth = 0, more = '') =>
    paragraph(text).replace(
      '<w:r>',
      `<w:pPr>${more}<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="${id}"/></w:numPr></w:pPr><w:r>`,
    );
  const row = (cell, text) => `<w:tr><w:tc>${cell}</w:tc><w:tc>${paragraph(text)}</w:tc></w:tr>`;
  const body = [
    item('Pay', 1, 0, '<w:pStyle w:val="berschrift2"/>'),
    item('Terms', 1, 1),
    item('net', 1, 2),
    item('', 1, 2, '<w:rPr><w:del/></w:rPr>'),
    item('gross', 1, 2),
    item('taxed', 1, 3),
    item('No item', 0),
    item('Dates', 1, 1),
    item('monthly', 1, 2),
    `<w:tbl>${row(paragraph('No.'), 'Rule')}${[2, 3, 4, 4].map((id) => row(item('', id), 'x')).join('')}</w:tbl>`,
  ].join('');
  const [, [, heading, text]] = await read('a.docx', word(body, {}, numbering));
  expect(heading).toBe('IV. Pay');
  expect(text.split(/\n+/)).toEqual([
    ...['IV.1 Terms', '(a) net', '(b) gross', '- taxed', 'No item', 'IV.2 Dates', '(a) monthly'],
    ...[
      '| No. | Rule |',
      '|-|-|',
      '| 第十九条 | x |',
      '| 第二十条 | x |',
      '| 第一百〇一条 | x |',
      '| 第一百〇二条 | x |',
    ],
  ]);
});

test('slides are numbered as they are shown, and cells read as Excel shows them', async () => {
  expect(await read('a.pptx', slides(['Goals', 'Ship'], ['', 'Thanks']))).toEqual([
    'Goals',
    [1, 'Goals', 'Ship'],
    [2, null, 'Thanks'],
  ]);
  const header = ['A', 'C', 'D', 'E'].map((column, index) => `<c r="${column}1" t="s"><v>${index}</v></c>`).join('');
  const row = '<c r="A2" s="1"><v>45352</v></c><c r="D2" s="2"><v>0.12</v></c><c r="E2"><v>0.30000000000000004</v></c>';
  expect(await read('pay.xlsx', workbook([header, row], ['Start', 'Note', 'Share', 'Rate']))).toEqual([
    'pay',
    [null, 'Staff', '| Start | Note | Share | Rate |\n|-|-|-|-|\n| 2024-03-01 |  | 12% | 0.3 |'],
  ]);
});

test('a PDF is read by column, without running lines, and a table keeps its header on the next page', async () => {
  const running = (page) => at(50, 30, 'ACME internal') + at(280, 780, `Seite ${page}`);
  const left = at(50, 120, 'Staff who travel may') + at(50, 132, 'claim') + at(104, 132, 'all') + at(146, 132, 'fair');
  const right = at(300, 120, 'costs within a month') + at(300, 132, 'of their return.');
  const row = (y, code, text) => at(50, y, code) + at(200, y, text);
  const file = pdf([
    running(1) + at(50, 90, 'Travel', 18) + left + right + row(700, 'Code', 'Meaning') + row(716, 'E-1', 'No receipt'),
    running(2) +
      row(80, 'E-7', 'Too late') +
      row(96, 'E-9', 'Too dear') +
      at(50, 200, 'Meals', 14) +
      at(50, 220, 'A caf') +
      `/Span<</ActualText<FEFF00E9>>> BDC ${at(80, 220, '?')} EMC`,
  ]);
  expect(await read('a.pdf', file)).toEqual([
    'Travel',
    [
      1,
      'Travel',
      'Staff who travel may claim all fair costs within a month of their return.\n\n| Code | Meaning |\n|-|-|\n| E-1 | No receipt |',
    ],
    [2, 'Travel', '| Code | Meaning |\n|-|-|\n| E-7 | Too late |\n| E-9 | Too dear |'],
    [2, 'Meals', 'A café'],
  ]);
});

test("a PDF's small header is dropped just above columns, and lettered items keep their lines", async () => {
  const page = (name) =>
    at(50, 46, `a. ${name} class`) +
    at(50, 58, 'b. any other') +
    at(300, 46, `Ask ${name}.`) +
    at(20, 30, '1/4/27', 7) +
    at(320, 30, 'Handbook', 7);
  const [, ...passages] = await read('a.pdf', pdf([page('first'), page('second')]));
  expect(passages.map(([, , text]) => text)).toEqual([
    'a. first class\nb. any other\n\nAsk first.',
    'a. second class\nb. any other\n\nAsk second.',
  ]);
});

test("a PDF's cells find their columns under centred headers, even when they nearly touch", async () => {
  const row = (y, ...cells) => cells.map(([x, text]) => at(x, y, text)).join('');
  const file = pdf([
    row(200, [50, 'City'], [110, 'Rate'], [300, 'Note']) +
      row(216, [50, 'Rome'], [104, '90 EUR'], [160, 'breakfast and parking are part of the rate']) +
      row(232, [50, 'New York'], [104, '120 USD'], [160, 'none']),
  ]);
  expect((await read('a.pdf', file))[1][2]).toMatch(/\n\| New York \| 120 USD \| none \|$/);
});

test('passages hold all of any text, in order, and none is long or splits a character', () => {
  const piece = fc.oneof(fc.constantFrom('. ', '。', '\n', ' ', '😀'.repeat(401), 'x'.repeat(700)), fc.string());
  const texts = fc.array(fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join('')));
  const property = fc.property(texts, (given) => {
    const passages = passagesOf(
      given.map((text) => ({ type: 'text', text })),
      '',
    ).map(({ text }) => text);
    expect(passages.join('').replace(/\s/g, '')).toBe(given.join('').replace(/\s/g, ''));
    expect(passages.filter((text) => text.length > 1200 || !text.isWellFormed())).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('each bad file is skipped with its reason, and the rest is indexed', async () => {
  const key = `<${'ab'.repeat(32)}>`;
  const endless = Array.from({ length: 12 }, (_, form) => (form < 11 ? `/X${form + 1} Do `.repeat(10) : at(9, 9, 'x')));
  const dir = folderWorkspace(
    {
      'a-hangs.pdf': pdf(['/X0 Do'], { forms: endless }),
      'bomb.docx': word('', { 'a/main.xml': 4e9 }),
      'cut.docx': word(paragraph('Cut')).subarray(0, 300),
      'good.docx': word(paragraph('Parking is free.')),
      'huge.txt': 'x'.repeat(200_000),
      'liar.docx': word(' '.repeat(2e7), { 'a/main.xml': 100 }),
      'locked.pdf': pdf([at(9, 9, 'x')], {
        trailer: `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`,
      }),
      'locked.xlsx': Buffer.from('d0cf11e0a1b11ae1', 'hex'),
      'old.doc': 'x',
      'scan.pdf': pdf(['0 0 9 9 re f']),
      '~$good.docx': 'x',
      '.private/notes.md': 'Parking',
    },
    { settings: 'limits: { documentTime: 5s, documentSize: 100KB }' },
  );
  symlinkSync(join(dir, 'patchbay.yaml'), join(dir, 'handbook/out.md'));
  const { status, paths, read } = await openFolder(dir);
  const reasons = Object.fromEntries((await status()).skipped.map(({ path, reason }) => [path, reason]));
  const says = (pattern) => expect.stringMatching(pattern);
  expect(reasons).toEqual({
    'a-hangs.pdf': says(/more than 5s.*limits.documentTime/),
    'bomb.docx': says(/unpacks to more than 256 MiB/),
    'cut.docx': says(/damaged/),
    'huge.txt': says(/larger than 100 KB.*limits.documentSize/),
    'liar.docx': says(/damaged/),
    'locked.pdf': says(/encrypted/),
    'locked.xlsx': says(/encrypted/),
    'old.doc': says(/Save it as .docx/),
    'out.md': says(/link that leaves the folder/),
    'scan.pdf': says(/scanned/),
    '~$good.docx': says(/lock file/),
  });
  expect(await paths('parking')).toEqual(['good.docx']);
  expect((await read({ path: 'scan.pdf' })).text).toMatch(/scan.pdf cannot be read.*scanned/);
});
