import { crc32, deflateRawSync, deflateSync } from 'node:zlib';

// The smallest files that are still what they say.

/** `declared` gives parts another size than their own. */
export function zip(parts, declared = {}) {
  const [bodies, directory] = [[], []];
  let offset = 0;
  for (const [name, text] of Object.entries(parts)) {
    const packed = deflateRawSync(text);
    const facts = Buffer.alloc(26);
    facts.writeUInt16LE(20, 0);
    facts.writeUInt16LE(8, 4);
    facts.writeUInt32LE(crc32(text), 10);
    facts.writeUInt32LE(packed.length, 14);
    facts.writeUInt32LE(declared[name] ?? Buffer.byteLength(text), 18);
    facts.writeUInt16LE(name.length, 22);
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    directory.push(Buffer.from('PK\x01\x02\x14\0'), facts, place, Buffer.from(name));
    bodies.push(Buffer.from('PK\x03\x04'), facts, Buffer.from(name), packed);
    offset += 30 + name.length + packed.length;
  }
  const end = Buffer.alloc(22);
  end.write('PK\x05\x06');
  for (const at of [8, 10]) end.writeUInt16LE(Object.keys(parts).length, at);
  end.writeUInt32LE(Buffer.concat(directory).length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...bodies, ...directory, end]);
}

const relationships = (...list) =>
  `<Relationships>${list.map(([type, target], at) => `<Relationship Id="r${at}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;

const office = (main, related, parts, declared) =>
  zip(
    {
      '_rels/.rels': relationships(['officeDocument', 'a/main.xml']),
      'a/main.xml': main,
      'a/_rels/main.xml.rels': relationships(...related),
      ...parts,
    },
    declared,
  );

export const paragraph = (text, style) =>
  `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`;

/** Its heading styles have the ids that a German Word gives them. */
export const word = (body, declared, numbering = '') =>
  office(
    `<w:document><w:body>${body}</w:body></w:document>`,
    [
      ['styles', 'styles.xml'],
      ['footnotes', 'notes.xml'],
      ['numbering', 'lists.xml'],
    ],
    {
      'a/styles.xml': `<w:styles>${[1, 2].map((level) => `<w:style w:styleId="berschrift${level}"><w:name w:val="heading ${level}"/></w:style>`).join('')}</w:styles>`,
      'a/lists.xml': `<w:numbering>${numbering}</w:numbering>`,
      'a/notes.xml': `<w:footnotes><w:footnote w:id="2">${paragraph('Since 2024.')}</w:footnote></w:footnotes>`,
    },
    declared,
  );

/** Each slide is its title and its text. The parts are stored in the reverse of their order. */
export function slides(...list) {
  const shape = (role, text) =>
    `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${role}"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;
  const nameOf = (at) => `slide${list.length - at}.xml`;
  return office(
    `<p:presentation><p:sldIdLst>${list.map((_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`).join('')}</p:sldIdLst></p:presentation>`,
    list.map((_, at) => ['slide', nameOf(at)]),
    Object.fromEntries(
      list.map(([title, text], at) => [
        `a/${nameOf(at)}`,
        `<p:sld>${shape('body', text)}${shape('title', title)}${shape('ftr', 'Footer')}</p:sld>`,
      ]),
    ),
  );
}

/** Cell style 1 is a date, and 2 a percentage. */
export const workbook = (rows, strings) =>
  office(
    '<workbook><sheets><sheet name="Staff" r:id="r0"/><sheet name="Secret" state="hidden" r:id="r0"/></sheets></workbook>',
    [
      ['worksheet', '/a/sheet.xml'],
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ],
    {
      'a/sheet.xml': `<worksheet><sheetData>${rows.map((row) => `<row>${row}</row>`).join('')}</sheetData></worksheet>`,
      'a/strings.xml': `<sst>${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
      'a/styles.xml':
        '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/></cellXfs></styleSheet>',
    },
  );

/** Draws text at a distance from the top left, in a font whose letters are all 0.6 of its size wide. */
export const at = (x, y, text, size = 10) => `BT /F ${size} Tf ${x} ${800 - y} Td (${text}) Tj ET\n`;

/** Each page and form is what it draws. Form n is drawn by `/Xn Do`. */
export function pdf(pages, { forms = [], trailer = '' } = {}) {
  const stream = (text, entries = '') => {
    const packed = deflateSync(text).toString('latin1');
    return `<<${entries}/Filter/FlateDecode/Length ${packed.length}>>\nstream\n${packed}\nendstream`;
  };
  const firstPage = 4 + forms.length;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, page) => `${firstPage + page * 2} 0 R`).join(' ')}]>>`,
    `<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Courier>>>>/XObject<<${forms.map((_, form) => `/X${form} ${4 + form} 0 R`).join('')}>>>>`,
    ...forms.map((text) => stream(text, '/Subtype/Form/BBox[0 0 600 800]/Resources 3 0 R')),
    ...pages.flatMap((text, page) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources 3 0 R/Contents ${firstPage + page * 2 + 1} 0 R>>`,
      stream(text),
    ]),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  return Buffer.from(
    `${file}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF`,
    'latin1',
  );
}
