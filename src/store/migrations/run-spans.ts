import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

const ITS_ENTRY = `span = (select max(span) from run_spans where span <= old.id)
  and server = old.server and tool = old.tool and caller_id = old.caller_id`;

const STATEMENTS = [
  `create table run_spans (
    span text not null, server text not null, tool text not null, caller_id text not null,
    first_id text not null, last_id text not null, runs integer not null,
    primary key (span, server, tool, caller_id)) without rowid`,
  'create table run_spans_end (last_row integer, last_id text)',
  ...['server', 'tool', 'caller_id'].flatMap((column) => [
    `create index run_spans_of_${column} on run_spans (${column}, span)`,
    `drop index if exists runs_of_${column}`,
  ]),
  // SQLite gives a deleted last row's number to the next one, so the end moves back with it.
  `create trigger run_deleted after delete on runs when old.rowid <= (select last_row from run_spans_end) begin
    update run_spans set runs = runs - 1 where ${ITS_ENTRY};
    delete from run_spans where ${ITS_ENTRY} and runs = 0;
    update run_spans_end
      set (last_row, last_id) = (select rowid, id from runs where rowid < old.rowid order by rowid desc limit 1)
      where last_row = old.rowid and last_id = old.id;
  end`,
  `create trigger run_renamed after update of id, server, tool, caller_id on runs begin
    delete from run_spans_end;
  end`,
];

/** Replaces three indexes that every record had to be written into. The spans are filled later; see run-spans.ts. */
export const runSpans: Migration = {
  name: 'run-spans',
  async up(db, kind) {
    if (kind === 'sqlite') for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
  },
};
