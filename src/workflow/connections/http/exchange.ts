import type { Transform } from 'node:stream';
import { createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { PatchbayError, toPatchbayError } from '../../../base/errors.ts';
import { afterAcceptedWrite, networkFailure, replyTooLarge } from './failures.ts';
import type { HttpReply, HttpRequest, SendOptions } from './http-client.ts';

const COMPRESSIONS = /gzip|deflate|br|zstd|compress/g;

/** One request and its whole reply. `wire` is `request` with the credentials added. */
export function exchange(
  dispatcher: Dispatcher,
  request: HttpRequest,
  wire: HttpRequest,
  options: SendOptions,
): Promise<HttpReply> {
  return new Promise((resolve, reject) => {
    options.cancellation.throwIfCancelled();
    const { origin, method, target: path, headers, body } = wire;
    dispatcher.dispatch({ origin, method, path, headers, body }, new ReplyReader(request, options, resolve, reject));
  });
}

/** A dispatch handler, because a stream and an AbortSignal for each reply cost more than the rest of a small call. */
class ReplyReader implements Dispatcher.DispatchHandler {
  readonly #request: HttpRequest;
  readonly #options: SendOptions;
  readonly #resolve: (reply: HttpReply) => void;
  readonly #reject: (error: PatchbayError) => void;
  readonly #stopListening: () => void;
  readonly #chunks: Buffer[] = [];
  #controller: Dispatcher.DispatchController | undefined;
  #failure: PatchbayError | undefined;
  #status = 0;
  #headers: HttpReply['headers'] = {};
  #decompressors: Transform[] | undefined;
  #received = 0;
  #kept = 0;

  constructor(
    request: HttpRequest,
    options: SendOptions,
    resolve: (reply: HttpReply) => void,
    reject: (error: PatchbayError) => void,
  ) {
    this.#request = request;
    this.#options = options;
    this.#resolve = resolve;
    this.#reject = reject;
    this.#stopListening = options.cancellation.onCancel((reason) => this.#fail(reason));
  }

  /** Called once a socket is ready, just before the first byte is written. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#failure) controller.abort(this.#failure);
  }

  onResponseStart({ rawHeaders }: Dispatcher.DispatchController, status: number, headers: HttpReply['headers']): void {
    this.#status = status;
    this.#headers = headers;
    // This list is as old as the socket's last reply. On a socket that has rested, V8 counts it as long-lived, and would
    // keep this reply's buffers with it until a full collection.
    if (Array.isArray(rawHeaders)) rawHeaders.length = 0;
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    if (this.#failure || chunk.length === 0) return;
    if (this.#received === 0 && this.#headers['content-encoding']) this.#startDecompressing(chunk);
    this.#received += chunk.length;
    if (this.#received > this.#options.mostBytes) this.#refuse(replyTooLarge(this.#options));
    else if (this.#decompressors) this.#decompressors[0]?.write(chunk);
    else this.#keep(chunk);
  }

  onResponseEnd(): void {
    if (this.#decompressors) this.#decompressors[0]?.end();
    else this.#finish();
  }

  onResponseError(_: unknown, error: Error): void {
    this.#fail(networkFailure(error, this.#controller !== undefined, this.#options));
  }

  #startDecompressing(first: Buffer): void {
    const names = String(this.#headers['content-encoding']).toLowerCase().match(COMPRESSIONS)?.reverse();
    if (!names) return;
    const unreadable = (reason: string): void => {
      const message = `The reply to ${this.#options.label} cannot be decompressed as ${names.join(', ')}: ${reason}.`;
      this.#refuse(new PatchbayError('upstream_error', message));
    };
    if (names.length > 3 || names.includes('zstd') || names.includes('compress')) {
      unreadable('only gzip, deflate and br are supported');
      return;
    }
    this.#decompressors = names.map((name, index) => {
      // Some servers send "deflate" without the zlib header, whose first byte ends in 8.
      const bare = name === 'deflate' && index === 0 && first.readUInt8() % 16 !== 8;
      const stream = name === 'br' ? createBrotliDecompress() : bare ? createInflateRaw() : createUnzip();
      return stream.on('error', (error) => unreadable(error.message));
    });
    this.#decompressors
      .reduce((from, to) => from.pipe(to))
      .on('data', (chunk: Buffer) => this.#keep(chunk))
      .on('end', () => this.#finish());
  }

  #keep(chunk: Buffer): void {
    if (this.#failure) return;
    this.#kept += chunk.length;
    try {
      if (this.#kept > this.#options.mostBytes) throw replyTooLarge(this.#options);
      this.#options.allowance?.take(chunk.length);
      this.#chunks.push(chunk);
    } catch (error) {
      this.#refuse(error);
    }
  }

  /** The API has answered, but its reply cannot be kept. */
  #refuse(error: unknown): void {
    this.#fail(afterAcceptedWrite(toPatchbayError(error), this.#status, this.#options));
  }

  #finish(): void {
    if (this.#failure) return;
    this.#stopListening();
    const [first] = this.#chunks;
    const bytes = first?.length === this.#kept ? first : Buffer.concat(this.#chunks, this.#kept);
    this.#chunks.length = 0;
    this.#resolve({ status: this.#status, headers: this.#headers, bytes, request: this.#request, redirected: false });
  }

  #fail(error: PatchbayError): void {
    if (this.#failure) return;
    this.#failure = error;
    this.#chunks.length = 0;
    this.#stopListening();
    for (const stream of this.#decompressors ?? []) stream.destroy();
    this.#controller?.abort(error);
    this.#reject(error);
  }
}
