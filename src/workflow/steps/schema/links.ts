import type { ForeignKey, SurveyedTable } from '../../connections/sql/explore/survey.ts';

export interface Link {
  from: SurveyedTable;
  columns: string[];
  to: SurveyedTable;
  targets: string[];
}

const keyOf = (schema: string, name: string): string => `${schema}\0${name}`;

/** The foreign keys whose two ends a caller may know of. */
export class Links {
  readonly #outgoing = new Map<SurveyedTable, Link[]>();
  readonly #incoming = new Map<SurveyedTable, Link[]>();

  constructor(tables: SurveyedTable[]) {
    // SQLite keeps names in whatever case the key's author wrote them.
    const loosely = new Map(tables.map((table) => [keyOf(table.schema, table.name).toLowerCase(), table]));
    const exactly = new Map(tables.map((table) => [keyOf(table.schema, table.name), table]));
    for (const table of tables) {
      this.#outgoing.set(table, []);
      this.#incoming.set(table, []);
    }
    for (const from of tables) {
      for (const foreignKey of from.foreignKeys) {
        const key = keyOf(foreignKey.schema, foreignKey.table);
        this.#add(from, foreignKey, exactly.get(key) ?? loosely.get(key.toLowerCase()));
      }
    }
  }

  from(table: SurveyedTable): Link[] {
    return this.#outgoing.get(table) ?? [];
  }

  to(table: SurveyedTable): Link[] {
    return this.#incoming.get(table) ?? [];
  }

  /** The other tables one key away. Those that join several of these come first, then those of the earlier ones. */
  joining(tables: SurveyedTable[]): SurveyedTable[] {
    const counts = new Map<SurveyedTable, number>();
    for (const table of tables) {
      const neighbours = new Set([...this.from(table).map(({ to }) => to), ...this.to(table).map(({ from }) => from)]);
      for (const other of neighbours) if (!tables.includes(other)) counts.set(other, (counts.get(other) ?? 0) + 1);
    }
    return [...counts].sort(([, a], [, b]) => b - a).map(([table]) => table);
  }

  #add(from: SurveyedTable, key: ForeignKey, to: SurveyedTable | undefined): void {
    if (!to) return;
    const [columns, targets] = [spelt(from, key.columns), spelt(to, key.targets.length > 0 ? key.targets : to.key)];
    if (!columns || !targets) return;
    const link = { from, columns, to, targets };
    this.from(from).push(link);
    this.to(to).push(link);
  }
}

function spelt({ columns }: SurveyedTable, names: string[]): string[] | undefined {
  const find = (name: string) =>
    columns.find((column) => column.name === name) ??
    columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
  const found = names.flatMap((name) => find(name)?.name ?? []);
  return found.length === names.length && found.length > 0 ? found : undefined;
}
