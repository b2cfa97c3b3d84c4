import type { PlainObject } from '../../base/plain-object.ts';
import type { Dialect } from '../../connections/sql/sql-database.ts';
import { escapeTemplate } from '../../expression/template.ts';
import { argumentsOf, type Field, fieldsOf, inputSchema, keyOf, matches, paramsFor } from './fields.ts';
import { containsSearch, quoteTable } from './sql-text.ts';
import { labelOf, type Table } from './table.ts';

export const CONNECTION = 'db';
/** PostgreSQL passes at most 100 arguments to a function, and a model gains nothing from more filters. */
export const MOST_FILTERS = 99;

const PAGING = {
  limit: { type: 'integer', minimum: 1, maximum: 1000, default: 50, description: 'The most rows to return.' },
  offset: { type: 'integer', minimum: 0, default: 0, description: 'Rows to skip: the nextOffset of the page before.' },
};

/** A table as its tools' text names it. */
interface Subject {
  dialect: Dialect;
  label: string;
  quoted: string;
  /** Such as `the table orders`. */
  phrase: string;
  about: string;
  fields: Field[];
  key: Field[];
  select: string;
  whereKey: string;
}

/** The tools of one table, by the verb that starts each name. */
export function toolsFor(table: Table, dialect: Dialect, write: boolean): Record<string, PlainObject> {
  const fields = fieldsOf(table, dialect);
  const key = keyOf(fields);
  const [label, quoted] = [labelOf(table), quoteTable(table, dialect)];
  const subject: Subject = {
    dialect,
    label,
    quoted,
    phrase: `the ${table.isView ? 'view' : 'table'} ${label}`,
    about: table.comment ? ` ${table.comment}` : '',
    fields,
    key,
    // Naming the columns keeps one that is added later, perhaps a secret one, out of the results.
    select: `select ${fields.map((field) => field.quoted).join(', ')}\nfrom ${quoted}`,
    whereKey: `where ${key.map(matches).join(' and ')}`,
  };
  const tools: Record<string, PlainObject> = { list: listTool(subject) };
  if (key.length > 0) tools.get = getTool(subject);
  if (!write || table.isView) return tools;
  const settable = fields.filter(({ generated }) => !generated);
  const changeable = settable.filter(({ keyPosition }) => keyPosition === 0);
  if (settable.length > 0) tools.insert = insertTool(subject, settable);
  if (key.length > 0 && changeable.length > 0) tools.update = updateTool(subject, changeable);
  if (key.length > 0) tools.delete = deleteTool(subject);
  return tools;
}

function sql(lines: (string | false)[], params?: PlainObject, write?: true): PlainObject {
  return { sql: { connection: CONNECTION, write, query: escapeTemplate(lines.filter(Boolean).join('\n')), params } };
}

function failIf(condition: string, { label, key }: Subject): PlainObject {
  const values = key.map(({ name, argument }) => `${escapeTemplate(`${name} `)}\${{ args.${argument} }}`);
  const message = `${escapeTemplate(`No row of ${label} has `)}${values.join(' and ')}.`;
  return { if: `\${{ ${condition} }}`, fail: { message, status: 404 } };
}

function listTool({ dialect, phrase, about, fields, key, select }: Subject): PlainObject {
  const filters = fields
    .filter(({ kind, keyPosition }) => keyPosition > 0 || !['json', 'opaque', 'bytes'].includes(kind))
    .slice(0, MOST_FILTERS);
  const searched = filters.filter(({ kind }) => kind === 'text' || kind === 'untyped').map(({ quoted }) => quoted);
  const conditions = filters.map((field) => `(:${field.argument} is null or ${matches(field)})`);
  const names = argumentsOf(filters);
  const more: PlainObject = {};
  if (searched.length > 0) {
    conditions.push(`(:search is null or ${containsSearch(searched, dialect)})`);
    names.push('search');
    more.search = { type: 'string', description: 'Keeps rows whose text contains this, in any case.' };
  }
  // Pages must not overlap, so without a key the rows are ordered by all that can be compared.
  const order = (key.length > 0 ? key : filters).map(({ quoted }) => quoted);
  const query = [
    select,
    conditions.length > 0 && `where ${conditions.join('\n  and ')}`,
    order.length > 0 && `order by ${order.join(', ')}`,
    'limit :limit offset :offset',
  ];
  return {
    description: `List or filter the rows of ${phrase}, a page at a time. Each column given must match exactly.${about}`,
    input: inputSchema(filters, [], { ...more, ...PAGING }),
    steps: [{ id: 'page', ...sql(query, { ...paramsFor([...names, 'offset']), limit: '${{ args.limit + 1 }}' }) }],
    result: {
      rows: '${{ steps.page.rows.slice(0, args.limit) }}',
      nextOffset: '${{ steps.page.rows.length > args.limit ? args.offset + args.limit : null }}',
    },
  };
}

function getTool(subject: Subject): PlainObject {
  const { phrase, about, key, select, whereKey } = subject;
  return {
    description: `Get one row of ${phrase} by its ${key.map(({ name }) => name).join(' and ')}.${about}`,
    input: inputSchema(key, key),
    steps: [
      { id: 'found', ...sql([select, whereKey], paramsFor(argumentsOf(key))) },
      failIf('steps.found.rows.length === 0', subject),
    ],
    result: '${{ steps.found.rows[0] }}',
  };
}

function insertTool({ dialect, quoted, phrase, about, fields, key, select }: Subject, settable: Field[]): PlainObject {
  const values = settable.map(({ argument, fallback }) =>
    fallback ? `coalesce(:${argument}, ${fallback})` : `:${argument}`,
  );
  const required = settable.filter(
    ({ nullable, keyPosition, fallback }) => (!nullable || keyPosition > 0) && !fallback,
  );
  const query = [
    `insert into ${quoted} (${settable.map((field) => field.quoted).join(', ')})`,
    `values (${values.join(', ')})`,
    dialect !== 'mysql' && `returning ${fields.map((field) => field.quoted).join(', ')}`,
  ];
  const insert = sql(query, paramsFor(argumentsOf(settable)), true);
  const tool = { description: `Add a row to ${phrase}.${about}`, input: inputSchema(settable, required) };
  const result = '${{ steps.added.rows[0] }}';
  if (dialect !== 'mysql') return { ...tool, steps: [{ id: 'added', ...insert }], result };
  const counter = key.find(({ generated }) => generated);
  if (!counter) return { ...tool, steps: [insert] };
  const readBack = { id: 'added', ...sql([select, `where ${counter.quoted} = last_insert_id()`]) };
  return { ...tool, steps: [{ transaction: { connection: CONNECTION, steps: [insert, readBack] } }], result };
}

function updateTool(subject: Subject, changeable: Field[]): PlainObject {
  const { quoted, phrase, about, key, whereKey } = subject;
  const assignments = changeable.map(({ quoted: column, argument, nullable }) => {
    const value = `coalesce(:${argument}, ${column})`;
    return `${column} = ${nullable ? `case when '${argument}' in (:clear) then null else ${value} end` : value}`;
  });
  const clearable = argumentsOf(changeable.filter(({ nullable }) => nullable));
  const clear = { type: 'array', items: { type: 'string', enum: clearable }, description: 'Columns to set to NULL.' };
  const more = clearable.length > 0 ? { clear } : {};
  const params = paramsFor([...argumentsOf([...key, ...changeable]), ...Object.keys(more)]);
  return {
    description: `Change one row of ${phrase}. Columns left out keep their values.${about}`,
    input: inputSchema([...key, ...changeable], key, more),
    steps: [
      { id: 'updated', ...sql([`update ${quoted}`, `set ${assignments.join(',\n  ')}`, whereKey], params, true) },
      failIf('steps.updated.changes === 0', subject),
    ],
    result: { changes: '${{ steps.updated.changes }}' },
  };
}

function deleteTool(subject: Subject): PlainObject {
  const { quoted, phrase, about, key, whereKey } = subject;
  return {
    description: `Delete one row of ${phrase}.${about}`,
    input: inputSchema(key, key),
    steps: [
      { id: 'deleted', ...sql([`delete from ${quoted}`, whereKey], paramsFor(argumentsOf(key)), true) },
      failIf('steps.deleted.changes === 0', subject),
    ],
    result: { changes: '${{ steps.deleted.changes }}' },
  };
}
