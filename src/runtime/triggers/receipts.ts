import { createHash } from 'node:crypto';
import type { LiveTrigger } from './live-trigger.ts';

/** How long a delivery or a question is remembered, so that it does not run again. */
export const RECEIPTS_KEPT_MS = 30 * 86_400_000;

export const receiptOf = ({ id }: LiveTrigger, kind: 'id' | 'body' | 'question', value: string | Buffer): string =>
  createHash('sha256').update(`${id}\n${kind}\n`).update(value).digest('base64url');
