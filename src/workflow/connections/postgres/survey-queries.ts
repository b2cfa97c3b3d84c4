/** A file's own `sql` step may switch to any of these, so the user counts as having the rights of all. */
const MY_ROLES = `select * from pg_roles where pg_has_role(session_user, oid, 'member')
  and (rolname = session_user or not (select rolsuper from pg_roles where rolname = session_user))`;

/** Each change to a row of a catalogue gives the row a new `xmin`. Objects below 16384 are PostgreSQL's own. */
const versionOf = (catalogue: string, where = 'true'): string =>
  `(select count(*) || ':' || coalesce(sum(xmin::text::bigint), 0) from ${catalogue} where ${where})`;

export const FINGERPRINT = `select concat_ws(' ', ${[
  versionOf('pg_class', "oid >= 16384 and relpersistence <> 't'"),
  versionOf('pg_attribute', 'attrelid >= 16384 and attnum > 0'),
  versionOf('pg_description', 'objoid >= 16384'),
  ...['pg_proc', 'pg_rewrite', 'pg_constraint', 'pg_operator', 'pg_cast', 'pg_amproc'].map((catalogue) =>
    versionOf(catalogue, 'oid >= 16384'),
  ),
  ...['pg_enum', 'pg_namespace', 'pg_inherits', 'pg_auth_members'].map((catalogue) => versionOf(catalogue)),
  '(select concat(rolsuper, rolreplication, rolbypassrls) from pg_roles where rolname = session_user)',
]}) as print`;

export const SESSION = `
  with mine as (${MY_ROLES})
  select 'PostgreSQL ' || current_setting('server_version_num')::int / 10000 as product,
    current_database()::text as database, session_user::text as "user",
    array(select word from pg_get_keywords() where catcode in ('R', 'T')) as reserved,
    case when exists (select from mine where rolsuper) then array['is a superuser'] else array(
      select 'has the rights of ' || rolname from mine
        where rolname in ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend')
      union select 'may replicate the server' from mine where rolreplication
      union select 'bypasses row-level security' from mine where rolbypassrls and exists (select from pg_class where relrowsecurity)
      union select 'may call ' || proname from mine, pg_proc p
        where proname in ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export', 'pg_file_write', 'dblink_connect_u')
          and has_function_privilege(mine.oid, p.oid, 'execute')) end as powers`;

const namesOf = (table: string, numbers: string): string =>
  `array(select (select attname from pg_attribute where attrelid = ${table} and attnum = number) from unnest(${numbers}) number)`;

// A view's stored tree tells of whole rows and of built-in functions, which pg_depend leaves out.
export const TABLES = `
  with mine as (select array_agg(oid) as roles from (${MY_ROLES}) roles)
  select json_build_object(
    'id', t.oid::bigint, 'schema', n.nspname, 'inPath', pg_table_is_visible(t.oid), 'name', t.relname,
    'isView', t.relkind in ('v', 'm'), 'isPartition', t.relispartition, 'isForeign', t.relkind = 'f',
    'comment', (select description from pg_description where objoid = t.oid and classoid = t.tableoid and objsubid = 0),
    'rows', case when t.relkind = 'v' then null when t.reltuples > 0 then t.reltuples::bigint
      else nullif(pg_stat_get_live_tuples(t.oid), 0) end,
    'key', coalesce((select ${namesOf('t.oid', 'conkey')} from pg_constraint where conrelid = t.oid and contype = 'p'), '{}'),
    'foreignKeys', array(
      select json_build_object('columns', ${namesOf('t.oid', 'conkey')}, 'targets', ${namesOf('confrelid', 'confkey')},
        'schema', (select nspname from pg_namespace where oid = o.relnamespace), 'table', o.relname)
      from pg_constraint join pg_class o on o.oid = confrelid where conrelid = t.oid and contype = 'f'),
    'columns', array(
      select json_build_object('name', attname, 'type', format_type(atttypid, atttypmod), 'nullable', not attnotnull,
        'holds', case when y.typcategory = 'S' then 'text' when y.typcategory = 'N' then 'number'
          when y.typcategory in ('E', 'B', 'D') then 'label' end,
        'comment', (select description from pg_description where objoid = t.oid and classoid = t.tableoid and objsubid = attnum),
        'labels', case when y.typcategory in ('E', 'A') then
          (select array_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid in (y.oid, y.typbasetype, y.typelem)) end,
        'formula', case when attgenerated <> '' then
          (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = t.oid and adnum = attnum) end,
        'granted', (select bool_or(has_column_privilege(role, t.oid, attnum, 'select')
          and (has_schema_privilege(role, n.oid, 'usage'))) from unnest(mine.roles) role))
      from pg_attribute join pg_type y on y.oid = atttypid where attrelid = t.oid and attnum > 0 and not attisdropped order by attnum),
    'indexes', array(select substring(pg_get_indexdef(indexrelid) from '[(].*') from pg_index where indrelid = t.oid and (indnatts > 1 or indexprs is not null or indpred is not null)),
    'parents', array(select inhparent::bigint from pg_inherits where inhrelid = t.oid),
    'reads', array(
      select json_build_array(refobjid::bigint, (select attname from pg_attribute where attrelid = refobjid and attnum = refobjsubid))
      from pg_depend where classid = r.tableoid and objid = r.oid and refclassid = t.tableoid and refobjid <> t.oid),
    'readsWholeRows', coalesce(r.ev_action::text like '%:varattno 0 %', false),
    'calls', array(select distinct found[1]::bigint from regexp_matches(r.ev_action::text, ':(?:funcid|opfuncid|aggfnoid|winfnoid) ([0-9]+)', 'g') found)
  )::text as relation
  from mine, pg_class t join pg_namespace n on n.oid = t.relnamespace
  left join pg_rewrite r on r.ev_class = t.oid and r.rulename = '_RETURN'
  where t.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname <> 'information_schema' and n.nspname !~ '^pg_'
    and not exists (select from pg_depend where classid = t.tableoid and objid = t.oid and deptype = 'e')
  order by not pg_table_is_visible(t.oid), n.nspname, t.relname`;
