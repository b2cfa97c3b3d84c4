import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

const COLUMNS = ['server', 'called_on', 'tool', 'caller_id', 'status'];

const IS_IN_SPANS = 'old.rowid <= (select last_row from run_spans_end)';
const ITS_ENTRY = `span = (select max(span) from run_spans where span <= old.id) and server = old.server
  and called_on = coalesce(old.called_on, '') and tool = old.tool and caller_id = old.caller_id and status = old.status`;
const LEAVE_ENTRY = `update run_spans set runs = runs - 1 where ${ITS_ENTRY};
  delete from run_spans where ${ITS_ENTRY} and runs = 0;`;

const STATEMENTS = [
  'drop trigger run_deleted',
  'drop trigger run_renamed',
  'drop table run_spans',
  'delete from run_spans_end',
  `create table run_spans (
    span text not null, ${COLUMNS.map((column) => `${column} text not null`).join(', ')},
    first_id text not null, last_id text not null, runs integer not null,
    primary key (span, ${COLUMNS.join(', ')})) without rowid`,
  ...COLUMNS.map((column) => `create index run_spans_of_${column} on run_spans (${column}, span)`),
  // SQLite gives a deleted last row's number to the next one, so the end moves back with it.
  `create trigger run_deleted after delete on runs when ${IS_IN_SPANS} begin
    ${LEAVE_ENTRY}
    update run_spans_end
      set (last_row, last_id) = (select rowid, id from runs where rowid < old.rowid order by rowid desc limit 1)
      where last_row = old.rowid and last_id = old.id;
  end`,
  // It joins its new entry first, since a span ends with its last entry.
  `create trigger run_status_changed after update of status on runs when old.status <> new.status and ${IS_IN_SPANS} begin
    insert into run_spans
      select span, server, called_on, tool, caller_id, new.status, old.id, old.id, 1 from run_spans where ${ITS_ENTRY}
      on conflict do update set first_id = min(first_id, old.id), last_id = max(last_id, old.id), runs = runs + 1;
    ${LEAVE_ENTRY}
  end`,
  `create trigger run_renamed after update of id, server, called_on, tool, caller_id on runs begin
    delete from run_spans_end;
  end`,
];

/** Adds a run's status and the server that it was called on to the spans, which are then filled anew. */
export const spanOutcomes: Migration = {
  name: 'span-outcomes',
  async up(db, kind) {
    if (kind === 'sqlite') for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
  },
};
