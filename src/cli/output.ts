import { once } from 'node:events';

/** Callers choose what is in a record, so its control characters must not reach the terminal as commands. */
export const printable = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** The last column is not padded, so it may be long. */
export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s/g, ' ')));
  const widths = (cells[0] ?? []).map((_cell, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  console.log(
    cells
      .map((row) =>
        row
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n'),
  );
}

/** Waits for a slow reader. False once the reader has gone. */
export async function writeLine(line: string): Promise<boolean> {
  if (process.stdout.write(`${line}\n`)) return true;
  if (process.stdout.destroyed || process.stdout.errored) return false;
  return once(process.stdout, 'drain').then(
    () => true,
    () => false,
  );
}
