import type { Spelling } from '../../connections/sql/explore/spelling.ts';
import type { SurveyedColumn, SurveyedTable } from '../../connections/sql/explore/survey.ts';
import type { CommonValues } from './common-values.ts';
import type { Link, Links } from './links.ts';

const BRIEF = { comment: 100, labels: 12, columns: 80 };
const FULL = { comment: 1000, labels: 200 };
const MOST_REFERRERS = 20;

const SHORT_TYPES: [RegExp, string][] = [
  [/^character varying/, 'varchar'],
  [/^character\b/, 'char'],
  [/^integer\b/, 'int'],
  [/^double precision/, 'float8'],
  [/ without time zone/, ''],
  [/^(time\w*)(\(\d\))? with time zone/, '$1tz'],
  [/^((?:big|medium|small)?int)\(\d+\)/, '$1'],
];

const literal = (text: string): string => `'${text.replaceAll("'", "''").replace(/\s*[\r\n]\s*/g, ' ')}'`;

function oneLine(comment: string, most: number): string {
  const characters = [...comment.replace(/\s+/g, ' ').trim()];
  return characters.slice(0, most).join('') + (characters.length > most ? '…' : '');
}

function rowCount(rows: number): string {
  if (rows < 1000) return `${rows} ${rows === 1 ? 'row' : 'rows'}`;
  const [unit, size] = rows < 1e6 ? ['k', 1e3] : ['M', 1e6];
  return `~${Number((rows / size).toPrecision(2))}${unit} rows`;
}

function typeOf({ type, labels }: SurveyedColumn, mostLabels: number): string {
  const short = SHORT_TYPES.reduce((text, [long, brief]) => text.replace(long, brief), type);
  if (!labels) return short;
  return `${short}(${labels.slice(0, mostLabels).map(literal).join(',')}${labels.length > mostLabels ? ',…' : ''})`;
}

/** Writes tables for a model to read. */
export class TableText {
  readonly spelling: Spelling;
  readonly #links: Links;

  constructor(spelling: Spelling, links: Links) {
    this.spelling = spelling;
    this.#links = links;
  }

  /** Without its columns. */
  heading = (table: SurveyedTable, longestComment = BRIEF.comment): string => {
    const size = table.isView ? 'view' : table.rows === null ? '' : rowCount(table.rows);
    const facts = [size, oneLine(table.comment ?? '', longestComment)].filter(Boolean).join('; ');
    return this.spelling.table(table) + (facts ? ` (${facts})` : '');
  };

  line = (table: SurveyedTable): string => {
    const columns = table.columns.slice(0, BRIEF.columns).map((column) => {
      const type = typeOf(column, BRIEF.labels).replace(/^(\w*char)\(\d+\)/, '$1');
      return this.#column(table, column, type) + (column.comment ? ` (${oneLine(column.comment, BRIEF.comment)})` : '');
    });
    const more = table.columns.length - columns.length;
    const parts = [...columns, ...(more > 0 ? [`and ${more} more columns`] : []), ...this.#compositeKeys(table)];
    return `${this.heading(table)}: ${parts.join(', ')}`;
  };

  detail(table: SurveyedTable, values: CommonValues): string {
    const columns = table.columns.map((column) => {
      const type = typeOf(column, FULL.labels) + (column.nullable || table.isView ? '' : ' not null');
      const common = values.get(column.name);
      const notes = [
        oneLine(column.comment ?? '', FULL.comment),
        common ? `e.g. ${common.map(literal).join(', ')}` : '',
      ];
      const note = notes.filter(Boolean).join('; ');
      return this.#column(table, column, type) + (note ? ` -- ${note}` : '');
    });
    const referrers = this.#links.to(table).map(({ from, columns }) => this.#place(from, columns));
    const more = referrers.length > MOST_REFERRERS ? ` and ${referrers.length - MOST_REFERRERS} more` : '';
    const referred =
      referrers.length > 0 ? [`referenced by ${referrers.slice(0, MOST_REFERRERS).join(', ')}${more}`] : [];
    return [this.heading(table, FULL.comment), ...columns, ...this.#compositeKeys(table), ...referred].join('\n  ');
  }

  #column(table: SurveyedTable, { name }: SurveyedColumn, type: string): string {
    const links = this.#links.from(table).filter(({ columns }) => columns.length === 1 && columns[0] === name);
    const isKey = table.key.length === 1 && table.key[0] === name;
    return [this.spelling.name(name), type, isKey ? 'PK' : '', ...links.map(this.#arrow)].filter(Boolean).join(' ');
  }

  #compositeKeys(table: SurveyedTable): string[] {
    const isShown = table.key.length > 1 && table.key.every((part) => table.columns.some(({ name }) => name === part));
    const links = this.#links.from(table).filter(({ columns }) => columns.length > 1);
    return [
      ...(isShown ? [`PK${this.#list(table.key)}`] : []),
      ...links.map((link) => `${this.#list(link.columns)} ${this.#arrow(link)}`),
    ];
  }

  #arrow = ({ to, targets }: Link): string => `-> ${this.#place(to, targets)}`;

  #place(table: SurveyedTable, columns: string[]): string {
    const [only = '', second] = columns;
    return this.spelling.table(table) + (second === undefined ? `.${this.spelling.name(only)}` : this.#list(columns));
  }

  #list(columns: string[]): string {
    return `(${columns.map(this.spelling.name).join(', ')})`;
  }
}
