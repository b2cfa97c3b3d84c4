import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type ErrorCode, type ErrorOptions, messageOf, PatchbayError } from '../../../../base/errors.ts';
import { packageFile } from '../../../../base/paths.ts';
import type { ReadingLimits } from '../reading/reader.ts';
import type { FolderIndex } from './folder-index.ts';

export interface Start {
  folder: string;
  indexFile: string;
  limits: ReadingLimits;
}

export interface Request {
  id: number;
  method: keyof FolderIndex;
  args: unknown[];
  limits: ReadingLimits;
}

export interface Reply {
  id: number | 'changed';
  value?: unknown;
  error?: { code: ErrorCode; message: string; retry: ErrorOptions['retry'] };
}

class ThreadEnded extends PatchbayError {}

/** The main thread's end of a `FolderIndex`. The thread starts with the first request, and again after a failure. */
export class IndexThread {
  readonly indexFile: string;
  onChange: (() => void) | undefined;
  readonly #folder: string;
  readonly #limits: ReadingLimits;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #worker: Worker | undefined;
  #lastId = 0;
  #closed = false;

  constructor(folder: string, workspaceDir: string, limits: ReadingLimits) {
    this.#folder = folder;
    this.#limits = limits;
    const name = createHash('sha256').update(relative(workspaceDir, folder)).digest('hex').slice(0, 16);
    this.indexFile = join(workspaceDir, '.patchbay', 'documents', `${name}.db`);
  }

  async ask<Method extends keyof FolderIndex>(
    method: Method,
    ...args: Parameters<FolderIndex[Method]>
  ): Promise<Awaited<ReturnType<FolderIndex[Method]>>> {
    const value = await this.#send(method, args).catch((error) => {
      if (error instanceof ThreadEnded) return this.#send(method, args);
      throw error;
    });
    return value as Awaited<ReturnType<FolderIndex[Method]>>;
  }

  async close(): Promise<void> {
    const closing = this.#worker && this.#send('close', []);
    this.#closed = true;
    await closing?.catch(() => {});
  }

  #send(method: keyof FolderIndex, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new PatchbayError('interrupted', 'The index has been closed.');
      const { documentSize, documentTime } = this.#limits;
      const request: Request = { id: ++this.#lastId, method, args, limits: { documentSize, documentTime } };
      this.#worker ??= this.#start(request.limits);
      this.#waiting.set(request.id, { resolve, reject });
      this.#worker.ref();
      this.#worker.postMessage(request);
    });
  }

  #start(limits: ReadingLimits): Worker {
    const worker = new Worker(packageFile('dist/workflow/connections/documents/indexing/worker.js'), {
      workerData: { folder: this.#folder, indexFile: this.indexFile, limits } satisfies Start,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 16 },
    });
    let cause = 'it was closed';
    worker.on('message', ({ id, value, error }: Reply) => {
      if (id === 'changed') return this.onChange?.();
      const request = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0) worker.unref();
      if (error) request?.reject(new PatchbayError(error.code, error.message, { retry: error.retry }));
      else request?.resolve(value);
    });
    worker.on('error', (error) => {
      cause = Object(error).code ?? messageOf(error);
    });
    worker.on('exit', () => {
      this.#worker = undefined;
      const message = `The index of the documents stopped (${cause}). Check that .patchbay can be written, and has room.`;
      for (const { reject } of this.#waiting.values()) reject(new ThreadEnded('connection_failed', message));
      this.#waiting.clear();
    });
    return worker;
  }
}
