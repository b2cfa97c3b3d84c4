import type { PlainObject } from '../../../base/exact-json.ts';
import type { Dialect } from '../../../workflow/connections/sql/dialect.ts';
import { type Column, labelOf, type Schema, type Table } from '../../../workflow/connections/sql/schema.ts';
import { quoteTable } from '../../../workflow/connections/sql/sql-text.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { argumentsOf, type Field, fieldsOf, inputSchema, matches, paramsFor, selected, stored } from './fields.ts';

export const CONNECTION = 'db';
/** PostgreSQL passes at most 100 arguments to a function. */
const MOST_JOINED = 99;

const PAGING = {
  limit: { type: 'integer', minimum: 1, maximum: 1000, default: 50, description: 'The most rows to return.' },
  offset: { type: 'integer', minimum: 0, default: 0, description: 'Rows to skip: the nextOffset of the page before.' },
};

export interface ToolOptions extends Pick<Schema, 'search'> {
  dialect: Dialect;
  write: boolean;
  isLeftOut(table: Table, column: Column): boolean;
}

/** A table as its tools' text names it. */
interface Subject extends ToolOptions {
  label: string;
  quoted: string;
  /** Such as `the table orders`. */
  phrase: string;
  about: string;
  fields: Field[];
  /** Empty unless all of it is among `fields`, since a part of a key matches many rows. */
  key: Field[];
  select: string;
  whereKey: string;
}

export const mustBeGiven = ({ nullable, keyPosition, defaultValue, generated }: Column): boolean =>
  (!nullable || keyPosition > 0) && defaultValue === null && !generated;

/** The tools of one table, by the verb that starts each name. */
export function toolsFor(table: Table, options: ToolOptions): Record<string, PlainObject> {
  const all = fieldsOf(table, options.dialect);
  const fields = all.filter((field) => !options.isLeftOut(table, field));
  const keyAmong = (some: Field[]): Field[] => {
    const found = some.filter(({ keyPosition }) => keyPosition > 0).sort((a, b) => a.keyPosition - b.keyPosition);
    return found.length === table.keySize ? found : [];
  };
  const key = keyAmong(fields);
  const [label, quoted] = [labelOf(table), quoteTable(table, options.dialect)];
  const subject: Subject = {
    ...options,
    label,
    quoted,
    phrase: `the ${table.isView ? 'view' : 'table'} ${label}`,
    about: table.comment ? ` ${table.comment}` : '',
    fields,
    key,
    // Naming the columns keeps one that is added later, perhaps a secret one, out of the results.
    select: `select ${fields.map(selected).join(', ')}\nfrom ${quoted}`,
    whereKey: `where ${key.map(matches).join(' and ')}`,
  };
  // Pages must not overlap, so without a key the rows are ordered by all of their columns.
  const tools: Record<string, PlainObject> = {
    list: listTool(subject, keyAmong(all).length > 0 ? keyAmong(all) : fields),
  };
  if (key.length > 0) tools.get = getTool(subject);
  if (!options.write || table.isView) return tools;
  const settable = fields.filter(({ generated }) => !generated);
  const changeable = settable.filter(({ keyPosition }) => keyPosition === 0);
  const canInsert = settable.length > 0 && all.filter(mustBeGiven).every((field) => fields.includes(field));
  if (canInsert) tools.insert = insertTool(subject, settable);
  if (key.length > 0 && changeable.length > 0) tools.update = updateTool(subject, changeable);
  if (key.length > 0) tools.delete = deleteTool(subject);
  return tools;
}

interface SqlOptions {
  params?: PlainObject;
  write?: true;
  /** The columns of its rows. */
  gives?: Field[];
}

function sql(lines: (string | false)[], { params, write, gives = [] }: SqlOptions): PlainObject {
  const json = gives.filter(({ values }) => values.isJsonText).map(({ name }) => name);
  const query = escapeTemplate(lines.filter(Boolean).join('\n'));
  return { sql: { connection: CONNECTION, write, query, params, json: json.length > 0 ? json : undefined } };
}

function failIf(condition: string, { label, key }: Subject): PlainObject {
  const values = key.map(({ name, argument }) => `${escapeTemplate(`${name} `)}\${{ args.${argument} }}`);
  const message = `${escapeTemplate(`No row of ${label} has `)}${values.join(' and ')}.`;
  return { if: `\${{ ${condition} }}`, fail: { message, status: 404 } };
}

function freeFormIn(fields: Field[]): string[] | undefined {
  const names = fields.filter(({ values }) => values.isFreeForm).map(({ name }) => name);
  return names.length > 0 ? names : undefined;
}

const NULL_ARGUMENTS = { clear: 'Columns to set to NULL.', is_null: 'Keeps rows in which these columns are NULL.' };

/** Many clients send null for every argument that a model leaves out, so NULL is asked for by naming the column. */
function nullArgument(name: keyof typeof NULL_ARGUMENTS, fields: Field[]): PlainObject {
  if (fields.length === 0) return {};
  const description = `${NULL_ARGUMENTS[name]} Giving a column as null is the same as leaving it out.`;
  return { [name]: { type: 'array', items: { type: 'string', enum: argumentsOf(fields) }, description } };
}

function listTool({ phrase, about, fields, select, search }: Subject, sortedBy: Field[]): PlainObject {
  const conditions = new Map(fields.map((field) => [field.argument, matches(field)]));
  const nullables = fields.filter(({ nullable, keyPosition }) => nullable && !keyPosition);
  const more = nullArgument('is_null', nullables);
  for (const { partArgument, quoted, name, values } of fields) {
    if (!partArgument || !values.contains) continue;
    conditions.set(partArgument, values.contains(quoted, `:${partArgument}`));
    const parts = values.schema.items ? 'these items' : 'these fields or items';
    more[partArgument] = { ...values.schema, description: `Keeps rows whose ${name} has all of ${parts}.` };
  }
  const texts = fields.filter(({ values }) => values.holds === 'text').map(({ quoted }) => quoted);
  if (texts.length > 0) {
    const searches: string[] = [];
    while (texts.length > 0) searches.push(search(texts.splice(0, MOST_JOINED)));
    conditions.set('search', searches.length > 1 ? `(${searches.join(' or ')})` : searches.join());
    more.search = { type: 'string', description: 'Keeps rows whose text contains this, in any case.' };
  }
  const query = [
    select,
    'where true',
    ...[...conditions].map(([argument, condition]) => `  {${argument}: and ${condition}}`),
    ...nullables.map(({ argument, quoted }) => `  {${argument} in is_null: and ${quoted} is null}`),
    `order by ${sortedBy.map(({ quoted, values }) => values.order?.(quoted) ?? quoted).join(', ')}`,
    'limit :limit offset :offset',
  ];
  const params = {
    ...paramsFor([...argumentsOf(fields), ...Object.keys(more), 'offset']),
    limit: '${{ args.limit + 1 }}',
  };
  return {
    description: `List or filter the rows of ${phrase}, a page at a time. Each column given must match exactly.${about}`,
    input: inputSchema(fields, [], { ...more, ...PAGING }),
    steps: [{ id: 'page', ...sql(query, { params, gives: fields }) }],
    result: {
      rows: '${{ steps.page.rows.slice(0, args.limit) }}',
      nextOffset: '${{ steps.page.rows.length > args.limit ? args.offset + args.limit : null }}',
    },
    freeForm: freeFormIn(fields),
  };
}

function getTool(subject: Subject): PlainObject {
  const { phrase, about, fields, key, select, whereKey } = subject;
  return {
    description: `Get one row of ${phrase} by its ${key.map(({ name }) => name).join(' and ')}.${about}`,
    input: inputSchema(key, key),
    steps: [
      { id: 'found', ...sql([select, whereKey], { params: paramsFor(argumentsOf(key)), gives: fields }) },
      failIf('steps.found.rows.length === 0', subject),
    ],
    result: '${{ steps.found.rows[0] }}',
    freeForm: freeFormIn(fields),
  };
}

/** Only the columns given are named, so the database applies its own defaults and checks no other column's grant. */
function insertTool(subject: Subject, settable: Field[]): PlainObject {
  const { dialect, quoted, phrase, about, fields, key, select } = subject;
  const hasReturning = !dialect.lastInsertId;
  const clearable = settable.filter((field) => field.nullable && !field.keyPosition && field.defaultValue !== null);
  const list = (given: (field: Field) => string, cleared: (field: Field) => string): string =>
    [
      ...settable.map((field) => (mustBeGiven(field) ? given(field) : `{${field.argument}: ${given(field)}}`)),
      ...clearable.map((field) => `{${field.argument} in clear: ${cleared(field)}}`),
    ].join(', ');
  const nameOf = (field: Field): string => field.quoted;
  const query = [
    `insert into ${quoted} (${list(nameOf, nameOf)})`,
    `values (${list(stored, () => 'null')})`,
    hasReturning && `returning ${fields.map(selected).join(', ')}`,
  ];
  const more = nullArgument('clear', clearable);
  const params = paramsFor([...argumentsOf(settable), ...Object.keys(more)]);
  const insert = sql(query, { params, write: true, gives: fields });
  const input = inputSchema(settable, settable.filter(mustBeGiven), more, true);
  const tool = { description: `Add a row to ${phrase}.${about}`, input };
  const giving = { result: '${{ steps.added.rows[0] }}', freeForm: freeFormIn(fields) };
  if (hasReturning) return { ...tool, steps: [{ id: 'added', ...insert }], ...giving };
  const counter = key.find(({ generated }) => generated);
  if (!counter) return { ...tool, steps: [insert] };
  const readBack = { id: 'added', ...sql([select, `where ${counter.quoted} = ${dialect.lastInsertId}`], {}) };
  return { ...tool, steps: [{ transaction: { connection: CONNECTION, steps: [insert, readBack] } }], ...giving };
}

/** Assigning a column to itself would need its grant, fire its triggers and hold back `on update current_timestamp`. */
function updateTool(subject: Subject, changeable: Field[]): PlainObject {
  const { quoted, phrase, about, key, whereKey } = subject;
  const assignments = changeable.map((field) => {
    const given = `{${field.argument}: ${field.quoted} = ${stored(field)}}`;
    return field.nullable ? `${given}, {${field.argument} in clear: ${field.quoted} = null}` : given;
  });
  const more = nullArgument(
    'clear',
    changeable.filter(({ nullable }) => nullable),
  );
  const params = paramsFor([...argumentsOf([...key, ...changeable]), ...Object.keys(more)]);
  const query = [`update ${quoted} set`, `  ${assignments.join(',\n  ')}`, whereKey];
  return {
    description: `Change one row of ${phrase}. Columns left out keep their values.${about}`,
    input: inputSchema([...key, ...changeable], key, more),
    steps: [{ id: 'updated', ...sql(query, { params, write: true }) }, failIf('steps.updated.changes === 0', subject)],
    result: { changes: '${{ steps.updated.changes }}' },
  };
}

function deleteTool(subject: Subject): PlainObject {
  const { quoted, phrase, about, key, whereKey } = subject;
  return {
    description: `Delete one row of ${phrase}.${about}`,
    input: inputSchema(key, key),
    steps: [
      {
        id: 'deleted',
        ...sql([`delete from ${quoted}`, whereKey], { params: paramsFor(argumentsOf(key)), write: true }),
      },
      failIf('steps.deleted.changes === 0', subject),
    ],
    result: { changes: '${{ steps.deleted.changes }}' },
  };
}
