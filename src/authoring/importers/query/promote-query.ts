import type { Identity } from '../../../access/identity.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { writeJson } from '../../../base/exact-json.ts';
import { matchesGlob } from '../../../base/glob.ts';
import { valueAt } from '../../../base/value-paths.ts';
import { SensitiveFields } from '../../../calls/sensitive.ts';
import { Composition } from '../../../catalog/composition.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { RowTable } from '../../../workflow/connections/sql/explore/table-collector.ts';
import { distinctNames } from '../../../workflow/connections/sql/rows.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { applyEdits } from '../../edit/apply-edits.ts';
import { Publisher } from '../../publish/publisher.ts';
import { asJson } from '../../replay/compare.ts';
import { writeTest } from '../../replay/save-test.ts';
import { toYaml } from '../../replay/test-file.ts';
import { type Choice, type Offer, offersOf, withArguments } from './arguments.ts';
import { type RecordedQuery, readRecordedQuery } from './recorded-query.ts';

export interface Promotion {
  name: string;
  description?: string;
  /** Without it, the literals that filter or count rows. */
  arguments?: Choice;
}

export interface Requester {
  identity: Identity;
  via: string;
  /** False on a replica, where a file would be lost. */
  keepsTests: boolean;
}

const TOOL_NAME = /^[A-Za-z][\w-]{0,63}$/;
const STEP = 'rows';
/** What limits who reaches the rows through the old tool, and so must hold for the new one. */
const GUARDS = ['allow', 'hidden', 'confirm', 'rateLimit', 'sensitive'];

/** The statement of a run's query, the literals that could become arguments, and why this person could not save it. */
export async function offerLiterals(runtime: Runtime, runId: string, identity: Identity, choice?: Choice) {
  const { sql, literals, server, source, connection } = await readRecordedQuery(runtime, runId, identity);
  const publisher = new Publisher(runtime);
  const value = { steps: [{ sql: { connection, query: 'select 1' } }] };
  const draft = await publisher.check(
    server.id,
    applyEdits(source, [{ op: 'set', path: ['tools', 'new_tool'], value }]),
  );
  const refusal = draft.server && publisher.refusal(draft.server, identity, 'save');
  return { sql, literals: offersOf(sql, literals, choice), refusal };
}

/** Adds a `sql` tool to the server that ran the query, once it has given the same rows, and writes a test of it. */
export async function promoteQuery(runtime: Runtime, runId: string, promotion: Promotion, requester: Requester) {
  const { identity, keepsTests } = requester;
  const recorded = await readRecordedQuery(runtime, runId, identity);
  const { sql, connection, dialect, server, source, table } = recorded;
  const { name } = promotion;
  assertFree(name, recorded, runtime);
  const literals = offersOf(sql, recorded.literals, promotion.arguments);
  const guards = guardsFor(name, recorded);
  const description = promotion.description?.trim() || `Gives ${table.columns.join(', ')}.`.slice(0, 300);

  const toolWith = (offers: Offer[]) => {
    const { query, input, args } = withArguments(sql, dialect, recorded.literals, offers);
    const names = Object.keys(args);
    const params = Object.fromEntries(names.map((key) => [key, `\${{ args.${key} }}`]));
    const steps = [{ id: STEP, sql: { connection, query, ...(names.length > 0 && { params }) } }];
    return { query, args, settings: { input, steps } };
  };
  const withTool = (settings: PlainObject): string =>
    applyEdits(source, [{ op: 'set', path: ['tools', name], value: { description, ...settings } }]);
  const publisher = new Publisher(runtime);
  async function attempt<Result>(what: string, remedy: string, settings: PlainObject, args: PlainObject = {}) {
    const draft = withTool({ ...(guards.sensitive !== undefined && { sensitive: guards.sensitive }), ...settings });
    const call = { args, identity, client: { via: requester.via }, fullResult: true };
    const { result, error } = await publisher.debug(server.id, draft, name, call);
    if (!error) return asJson(result?.structuredContent) as Result;
    throw new PatchbayError(
      'invalid_request',
      `Nothing was saved, because ${what} failed: ${error.message} ${remedy}`.trim(),
    );
  }

  // A `sql` step is not bound by `hide`, so the statement must first pass as a caller's under today's rules.
  const asCaller = { id: STEP, query: { connection, sql: escapeTemplate(sql), maxRows: table.rows.length || 1 } };
  const today = await attempt<RowTable>('the query', '', { steps: [asCaller], result: `\${{ steps.${STEP} }}` });
  const asWritten = () => attempt<PlainObject[]>('the query', '', toolWith([]).settings);
  const { query, args, settings } = toolWith(literals);
  const fewer = 'Choose fewer literals as arguments.';
  const written = await asWritten();
  const rows =
    Object.keys(args).length > 0 ? await attempt<PlainObject[]>('the new tool', fewer, settings, args) : written;

  const notes: string[] = [];
  if (!sameRows(rows, written)) {
    if (sameRows(written, await asWritten()))
      throw new PatchbayError(
        'invalid_request',
        `Nothing was saved, because the new tool gave other rows than the query. ${fewer}`,
      );
    notes.push("The query gives other rows each time, so the tool's rows could not be checked against it.");
  }
  const asRecorded = (rows: RowTable) => (masked(rows, guards, recorded) as RowTable).rows;
  const isCurrent = sameRows(asRecorded(today), asRecorded(table));
  if (!isCurrent) notes.push("The query's rows now differ from those in the record. The test has the record's.");
  if (table.more)
    notes.push(`The query was cut at ${table.rows.length} rows. The tool gives them all, so consider a LIMIT.`);
  if (recorded.tool.workflow.steps.length > 1)
    notes.push(`"${recorded.tool.key}" has other steps, which the new tool lacks. Copy any that check the caller.`);
  if (!promotion.description?.trim()) notes.push('Give the tool a description that tells a model when to use it.');

  await publisher.save(server.id, withTool({ ...guards, ...settings }), { identity, expected: source });

  // The record has decimals and JSON as text, so the same rows are taken as the tool gives them.
  const expected = masked(isCurrent ? rows.slice(0, table.rows.length) : asObjects(table), guards, recorded);
  const { id, name: callerName, email, groups, scopes, claims } = recorded.record.caller;
  const testSource = toYaml({
    tool: `${server.id}/${name}`,
    args,
    caller: guards.allow || server.settings.allow ? { id, name: callerName, email, groups, scopes, claims } : undefined,
    replies: [{ step: STEP, request: { connection, query, params: args }, reply: { rows: expected } }],
    expect: { result: expected },
  });
  const test = {
    file: keepsTests ? writeTest(runtime.workspace.dir, name, testSource) : undefined,
    source: testSource,
  };
  if (!keepsTests) notes.push('A replica has no tests folder. Save the test in tests/ of your own folder.');
  const toolSource = toYaml({ [name]: { description, ...guards, ...settings } });
  return { server: server.id, tool: name, source: toolSource, literals, test, notes };
}

function assertFree(name: string, { server }: RecordedQuery, { catalog }: Runtime): void {
  if (!TOOL_NAME.test(name)) {
    const rule = 'Use up to 64 of a-z, digits, _ and -, starting with a letter.';
    throw new PatchbayError('invalid_request', `"${name}" cannot name a tool. ${rule}`);
  }
  const { index } = new Composition(catalog.servers).of(server);
  if (index.all.some(({ key, listing }) => key === name || listing.name === name))
    throw new PatchbayError('conflict', `The server "${server.id}" already has a tool "${name}". Choose another name.`);
}

/** The old tool's own guards, and those of the `toolRules` that the new name would escape. */
function guardsFor(name: string, { server, tool }: RecordedQuery): PlainObject {
  const data = server.definition?.file.data;
  const escaped = Object.entries(valueAt(data, ['toolRules']) ?? {})
    .filter(([glob]) => [tool.key, tool.name].some((old) => matchesGlob(glob, old)) && !matchesGlob(glob, name))
    .map(([, rule]) => rule);
  const rules = [valueAt(data, ['tools', tool.key]), ...escaped];
  const guards: PlainObject = {};
  for (const key of GUARDS) {
    const values = rules.map((rule) => valueAt(rule, [key])).filter((value) => value !== undefined);
    if (values.length > 1 && key !== 'sensitive') {
      const remedy = `Choose a name that the "toolRules" of "${tool.key}" match too.`;
      throw new PatchbayError(
        'invalid_request',
        `Several "${key}" rules guard "${tool.key}", and a tool has one. ${remedy}`,
      );
    }
    if (values.length > 0) guards[key] = key === 'sensitive' ? values.flat() : values[0];
  }
  return guards;
}

/** Whatever their order, and the names of their columns: an unnamed column is called after its expression. */
function sameRows(one: object[], other: object[]): boolean {
  const lineOf = (row: object) =>
    writeJson(
      Object.values(row)
        .map((cell) => writeJson(cell))
        .sort(),
    );
  const textOf = (rows: object[]) => rows.map(lineOf).sort().join();
  return textOf(one) === textOf(other);
}

function asObjects({ columns, rows }: RowTable): PlainObject[] {
  const names = distinctNames(columns);
  return rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
}

/** A test is committed, so it hides the fields that the new tool's records will. */
function masked(rows: PlainObject[] | RowTable, guards: PlainObject, { server }: RecordedQuery): unknown {
  const names = [guards, ...server.everyRule()].flatMap(({ sensitive }) => (sensitive as string[] | undefined) ?? []);
  return new SensitiveFields().add(names).hide(rows);
}
