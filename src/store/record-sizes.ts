import type { RawBuilder } from 'kysely';

export interface CallerBytes {
  caller_id: string;
  bytes: number;
}

/** How a database tells the room that records take. */
export interface RecordSizes {
  /** What one row of `runs` takes, with its entries in the indexes. */
  ofRow: RawBuilder<number>;
  /** No less than all the records take. It is quick to get. */
  atMost(): Promise<number>;
  /** Large records are measured exactly, and the others, which vary little, from a sample. A caller may come twice. */
  byCaller(): Promise<CallerBytes[]>;
}
