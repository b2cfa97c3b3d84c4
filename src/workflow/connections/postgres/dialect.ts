import type { Binder, Dialect } from '../sql/dialect.ts';
import { postgresLiterals } from './literals.ts';
import { postgresSyntax } from './syntax.ts';

export const postgresDialect: Dialect = {
  name: 'postgres',
  product: 'PostgreSQL',
  schemes: ['postgres', 'postgresql'],
  ...postgresSyntax,
  literals: postgresLiterals,
  placeholderMarks: ['$'],
  hasCasts: true,
  hasArraySlices: true,
  defaultRow: 'default values',
  binder: numberedBinder,
  readSchema: async (database) => (await import('./postgres-schema.ts')).readSchema(database),
  explorer: async () => (await import('./explorer.ts')).explorer,
};

/** A name keeps its number, so that PostgreSQL sees an expression in GROUP BY as the one that was selected. */
function numberedBinder(values: unknown[]): Binder {
  const bound: string[] = [];
  return ({ name, role }, value) => {
    const key = `${role} ${name}`;
    if (!bound.includes(key)) {
      bound.push(key);
      values.push(value);
    }
    const mark = `$${bound.indexOf(key) + 1}`;
    if (role === 'in') return `= any(${mark})`;
    if (role === 'not in') return `<> all(${mark})`;
    // IS NULL gives PostgreSQL nothing to infer a type from. The space keeps the mark out of a word before it.
    return role === 'test' ? ` ${mark}::text` : ` ${mark}`;
  };
}
