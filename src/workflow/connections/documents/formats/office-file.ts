import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { formatBytes } from '../../../../base/quantities.ts';
import { Unreadable } from './blocks.ts';
import { childAt, childrenOf, type Element, parseXml, textContent } from './markup.ts';

/** Pictures are never unpacked, so they do not count. */
const MOST_UNPACKED = 256 * 2 ** 20;
/** Office wraps an encrypted file in the container of its old formats. */
const OLD_CONTAINER = 'd0cf11e0';

export interface Relationship {
  id: string;
  /** The last word of its type, such as `slide`. */
  type: string;
  part: string;
}

/** A Word, PowerPoint or Excel file: a ZIP of XML parts. */
export class OfficeFile {
  readonly #zip: ZipFile;
  readonly #entries: Map<string, Entry>;
  #unpacked = 0;

  static async open(bytes: Buffer): Promise<OfficeFile> {
    if (bytes.toString('hex', 0, 4) === OLD_CONTAINER)
      throw new Unreadable('It is encrypted, or in a format from before 2007. Save a new copy without a password.');
    const zip = await promisify<Buffer, ZipFile>(yauzl.fromBuffer)(bytes);
    const entries = new Map<string, Entry>();
    await new Promise((resolve, reject) => {
      zip.on('entry', (entry: Entry) => entries.set(entry.fileName.toLowerCase(), entry));
      zip.on('end', resolve).on('error', reject);
    });
    return new OfficeFile(zip, entries);
  }

  private constructor(zip: ZipFile, entries: Map<string, Entry>) {
    this.#zip = zip;
    this.#entries = entries;
  }

  async text(part: string | undefined): Promise<string> {
    const entry = part && this.#entries.get(part.toLowerCase());
    if (!entry) return '';
    // The library stops an entry that gives more than it declares.
    this.#unpacked += entry.uncompressedSize;
    if (this.#unpacked > MOST_UNPACKED) throw new Unreadable(`It unpacks to more than ${formatBytes(MOST_UNPACKED)}.`);
    const stream = await promisify<Entry, NodeJS.ReadableStream>(this.#zip.openReadStream).call(this.#zip, entry);
    return new TextDecoder().decode(await buffer(stream));
  }

  async xml(part: string | undefined): Promise<Element | undefined> {
    return parseXml(await this.text(part));
  }

  async relationships(part: string): Promise<Relationship[]> {
    const { dir, base } = posix.parse(part);
    return childrenOf(await this.xml(posix.join(dir, '_rels', `${base}.rels`))).map(({ attribs }) => ({
      id: attribs.Id ?? '',
      type: posix.basename(attribs.Type ?? ''),
      part: posix.resolve('/', dir, attribs.Target ?? '').slice(1),
    }));
  }

  /** The document, presentation or workbook, with the parts that it refers to. */
  async main(): Promise<{ root: Element; related: Relationship[]; title: string | undefined }> {
    const top = await this.relationships('');
    const part = partOfType(top, 'officeDocument');
    const root = await this.xml(part);
    if (!part || !root) throw new Error('its main part is missing');
    const title = childAt(await this.xml(partOfType(top, 'core-properties')), 'title');
    return { root, related: await this.relationships(part), title: title && textContent(title) };
  }
}

export const partOfType = (related: Relationship[], type: string): string | undefined =>
  related.find((one) => one.type === type)?.part;

export const partWithId = (related: Relationship[], id: string | undefined): string | undefined =>
  related.find((one) => one.id === id)?.part;
