import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';
import { type Hiding, markHidden, revealsTable } from '../sql/explore/hiding.ts';
import { type Explorer, hasHidden, type Survey, type SurveyedTable } from '../sql/explore/survey.ts';
import { select } from '../sql/schema.ts';
import type { Queryable } from '../sql/sql-database.ts';
import { quoteName } from '../sql/sql-text.ts';
import { hiddenOrderIn, type IndexedTable } from './hidden-order.ts';
import { RiskyRoutines, ROUTINES, type Routine, UNNAMED_CALLS, type UnnamedCall } from './risky-routines.ts';
import { FINGERPRINT, SESSION, TABLES } from './survey-queries.ts';
import { postgresSyntax } from './syntax.ts';

interface Relation extends IndexedTable {
  readsWholeRows: boolean;
  isForeign: boolean;
  calls: number[];
}

async function survey(database: Queryable, hiding: Hiding): Promise<Survey> {
  type Session = Pick<Survey, 'product' | 'database' | 'user' | 'powers'> & { reserved: string[] };
  const [[session], rows, routines, unnamed] = await Promise.all([
    select<Session>(database, SESSION),
    select<{ relation: string }>(database, TABLES),
    select<Routine>(database, ROUTINES),
    select<UnnamedCall>(database, UNNAMED_CALLS),
  ]);
  const tables = rows.map(({ relation }): Relation => JSON.parse(relation));
  const byId = new Map(tables.map((table) => [table.id, table]));
  const risky = new RiskyRoutines(routines);
  for (const table of tables) markHidden(table, hiding);
  // A foreign table may lead back to this database under any name. `reveal` says that one does not.
  if (tables.some(hasHidden))
    for (const table of tables) if (table.isForeign && !revealsTable(hiding, table)) table.refused = true;
  for (let spreading = true; spreading; ) {
    const changed = tables.filter((table) => spreadToFamily(table, byId) || spreadToView(table, byId, risky));
    spreading = risky.spread(tables) || changed.length > 0;
  }
  const { reserved, ...facts } = session as Session;
  const bypasses = unnamed
    .filter(({ id, isDefiner }) => isDefiner || risky.has(id))
    .map(({ signature, via }) => `may call ${signature} through ${via} (revoke execute on it, from PUBLIC too)`);
  const powers = facts.powers.length > 0 ? facts.powers : bypasses;
  return {
    ...facts,
    powers,
    tables,
    reservedWords: new Set(reserved),
    refusalOf: risky.refusals(tables),
    risksHiddenOrder: hiddenOrderIn(tables),
  };
}

/** A parent gives its children's rows, so what is hidden in either is hidden in both. True if that changed something. */
function spreadToFamily(child: Relation, byId: Map<number, Relation>): boolean {
  let changed = false;
  const share = (one: { hidden?: boolean }, other: { hidden?: boolean } | undefined): void => {
    if (!other || !one.hidden === !other.hidden) return;
    one.hidden = other.hidden = changed = true;
  };
  for (const parent of child.parents.map((id) => byId.get(id))) {
    share(child, parent);
    if (parent && child.refused && !parent.refused) parent.refused = changed = true;
    for (const column of child.columns)
      share(
        column,
        parent?.columns.find(({ name }) => name === column.name),
      );
  }
  return changed;
}

/** A view reads with its owner's rights, so one that reads what is hidden is hidden too. */
function spreadToView(view: Relation, byId: Map<number, Relation>, risky: RiskyRoutines): boolean {
  if (view.hidden || !view.isView) return false;
  view.hidden = view.reads.some(([id, column]) => {
    const table = byId.get(id);
    if (!table || !hasHidden(table)) return false;
    return table.hidden || view.readsWholeRows || table.columns.some(({ name, hidden }) => hidden && name === column);
  });
  if (view.hidden || view.refused) return view.hidden;
  view.refused = view.calls.some((id) => risky.has(id)) || view.reads.some(([id]) => byId.get(id)?.refused);
  return view.refused;
}

const quote = (name: string): string => quoteName(name, postgresSyntax);

/** As psql's \password sends it, so that the password itself is in no log of the server's. */
function scramVerifier(password: string): string {
  const [salt, rounds] = [randomBytes(16), 4096];
  const salted = pbkdf2Sync(password, salt, rounds, 32, 'sha256');
  const key = (purpose: string): Buffer => createHmac('sha256', salted).update(purpose).digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  return `SCRAM-SHA-256$${rounds}:${salt.toString('base64')}$${stored}:${key('Server Key').toString('base64')}`;
}

const grantable = ({ tables }: Survey): SurveyedTable[] =>
  tables.filter(
    ({ hidden, refused, isPartition, columns }) =>
      !hidden && !refused && !isPartition && columns.some(({ granted }) => granted),
  );
const schemasOf = (tables: SurveyedTable[]): string =>
  [...new Set(tables.map(({ schema }) => quote(schema)))].join(', ');
const nameOf = ({ schema, name }: SurveyedTable): string => `${quote(schema)}.${quote(name)}`;

export const explorer: Explorer = {
  fingerprint: async (database) => String((await select<{ print: string }>(database, FINGERPRINT))[0]?.print),
  survey,
  plainName: /^[\p{Ll}\p{Lo}_][\p{Ll}\p{Lo}\d_]*$/u,

  createReader(found, { user, password }, isRunByUs) {
    const role = quote(user);
    const tables = grantable(found);
    const whole = tables.filter((table) => !hasHidden(table));
    const openColumns = ({ columns }: SurveyedTable) =>
      columns.filter(({ hidden }) => !hidden).map(({ name }) => quote(name));
    return [
      `create role ${role} login password '${isRunByUs ? scramVerifier(password) : password}'`,
      `grant connect on database ${quote(found.database)} to ${role}`,
      `grant usage on schema ${schemasOf(tables)} to ${role}`,
      ...(whole.length > 0 ? [`grant select on ${whole.map(nameOf).join(', ')} to ${role}`] : []),
      ...tables
        .filter(hasHidden)
        .map((table) => `grant select (${openColumns(table).join(', ')}) on ${nameOf(table)} to ${role}`),
      // Where something is hidden, a new view could show it, so each new table or view needs a grant of its own.
      ...(found.tables.some(hasHidden)
        ? []
        : [`alter default privileges in schema ${schemasOf(tables)} grant select on tables to ${role}`]),
    ];
  },

  dropReader(found, user) {
    const [role, schemas] = [quote(user), schemasOf(grantable(found))];
    return [
      `alter default privileges in schema ${schemas} revoke all on tables from ${role}`,
      `revoke all on ${grantable(found).map(nameOf).join(', ')} from ${role}`,
      `revoke all on schema ${schemas} from ${role}`,
      `revoke all on database ${quote(found.database)} from ${role}`,
      `drop role ${role}`,
    ];
  },
};
