import type { Secrets } from './secrets.ts';

type Write = (message: string, fields?: Record<string, unknown>) => void;

export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}

export interface LogOptions {
  /** `text` is for a person at a terminal; `json` writes one object a line. */
  format: 'text' | 'json';
  level: keyof Log | 'silent';
}

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent'];

/** Logs go to standard error, since standard output may carry results or the protocol. */
export async function createLog({ format, level }: LogOptions, secrets: Secrets): Promise<Log> {
  const json = format === 'json' ? await jsonLogger(secrets) : undefined;
  const writer = (name: keyof Log): Write => {
    if (LEVELS.indexOf(name) < LEVELS.indexOf(level)) return () => {};
    if (json) return (message, fields) => json[name](fields ?? {}, message);
    return (message) => process.stderr.write(`${secrets.mask(message)}\n`);
  };
  return { debug: writer('debug'), info: writer('info'), warn: writer('warn'), error: writer('error') };
}

async function jsonLogger(secrets: Secrets) {
  const { pino } = await import('pino');
  return pino(
    {
      level: 'debug',
      formatters: { level: (level) => ({ level }) },
      timestamp: pino.stdTimeFunctions.isoTime,
      hooks: { streamWrite: (line) => `${secrets.maskJson(line.trimEnd())}\n` },
    },
    process.stderr,
  );
}
