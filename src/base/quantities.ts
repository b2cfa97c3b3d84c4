import { z } from 'zod';

const MILLISECONDS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const BYTES = { GiB: 2 ** 30, GB: 1e9, MiB: 2 ** 20, MB: 1e6, KiB: 1024, KB: 1000, B: 1 };

function quantity(units: Record<string, number>, remedy: string, field: string) {
  const pattern = new RegExp(`^(\\d+(?:\\.\\d+)?) ?(${Object.keys(units).join('|')})$`);
  return z
    .string({ error: remedy })
    .regex(pattern, remedy)
    .meta({ field })
    .transform((text) => {
      const [, amount, unit = ''] = pattern.exec(text) ?? [];
      return Math.round(Number(amount) * (units[unit] ?? 0));
    });
}

function format(units: Record<string, number>, amount: number, separator: string): string {
  const [unit, scale] = Object.entries(units).find(([, size]) => amount % size === 0) ?? ['', 1];
  return `${amount / scale}${separator}${unit}`;
}

/** `500ms`, `30s`, `5m`, `2h` or `7d`, read as milliseconds. */
export const duration = quantity(MILLISECONDS, 'Write a duration with its unit, such as 500ms, 30s or 5m.', 'duration');

/** A duration that a timer can hold: Node.js fires a longer one at once. */
export const timerDuration = duration.refine((milliseconds) => milliseconds < 2 ** 31, 'Use at most 24d.');

/** `200KB` or `16MiB`, read as bytes. */
export const byteSize = quantity(BYTES, 'Write a size with its unit, such as 200KB or 16MiB.', 'size');

export const formatDuration = (milliseconds: number): string => format(MILLISECONDS, Math.round(milliseconds), '');
export const formatBytes = (bytes: number): string => format(BYTES, bytes, ' ');
