import { setTimeout as sleep } from 'node:timers/promises';

export type Language = 'zh' | 'en';

export interface Question {
  city: string;
  language: Language;
  days: number;
  withNow: boolean;
}

/** In °C, percent and km/h. A reading that the source does not have is left out. */
export interface Weather {
  /** From the town to the country. */
  place: (string | undefined)[];
  now?: { condition?: string; temperature?: number; feelsLike?: number; humidity?: number; wind?: number };
  days: { date: string; condition?: string; low?: number; high?: number; rainChance?: number }[];
  credit: string;
}

/** Gives `undefined` when there is no such place. */
export type Source = (question: Question) => Promise<Weather | undefined>;

export const isChinese = (text: string): boolean => /\p{Script=Han}/u.test(text);

const PAUSES_MS = [500, 1000, 1500];

/** Tries again after a rate limit or a server's fault, and never after a refusal: QWeather suspends accounts for that. */
export async function get(address: string, query: Record<string, string>, headers = {}): Promise<Response> {
  const url = new URL(`${address}?${new URLSearchParams(query)}`);
  for (let tries = 0; ; tries++) {
    const init = { headers, redirect: 'manual', signal: AbortSignal.timeout(10_000) } as const;
    const response = await fetch(url, init).catch((error) => {
      throw new Error(`${url.host} could not be reached (${error.cause?.code ?? error.message}).`);
    });
    const pause = PAUSES_MS[tries];
    if (pause === undefined || (response.status !== 429 && response.status < 500)) return response;
    await response.body?.cancel();
    await sleep(pause);
  }
}
