import { withoutStrings } from '../sql/explore/refusals.ts';
import { hasHidden, mentions, type SurveyedTable, wordsIn } from '../sql/explore/survey.ts';
import { postgresSyntax } from './syntax.ts';

// PostgreSQL lets everyone call a function unless that is revoked from everyone, so no grant can keep one user from
// `set_config`, which row-level security depends on. The catalogue says which functions could do such harm, and a
// statement that names one is refused. A name cannot be put together at run time, since whatever runs SQL is among them.

export const ROUTINES = `
  select p.oid as id, p.proname as name, p.prosecdef as "isDefiner", p.provolatile = 'v' as "isVolatile",
    l.lanname as language, p.pronamespace = 'pg_catalog'::regnamespace as "isBuiltIn",
    case when p.prokind = 'a' then (select concat_ws(' ', aggtransfn, aggfinalfn) from pg_aggregate where aggfnoid = p.oid)
      when p.prosrc = '' then pg_get_functiondef(p.oid) else p.prosrc end
      || ' ' || coalesce(pg_get_expr(p.proargdefaults, 0), '') as source
  from pg_proc p join pg_language l on l.oid = p.prolang
  where p.prorettype not in ('trigger'::regtype, 'event_trigger'::regtype) and p.prokind <> 'p'
    and (p.pronamespace not in ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
      or p.provolatile = 'v' or p.proname ~ '_to_xml|^pg_stat_get_(backend_)?activity')`;

export interface Routine {
  id: number;
  name: string;
  isDefiner: boolean;
  isVolatile: boolean;
  isBuiltIn: boolean;
  language: string;
  source: string;
}

/** The functions that the user may run without naming them, so that no reading of a statement could find them. */
export const UNNAMED_CALLS = `
  select p.oid as id, p.oid::regprocedure::text as signature, p.prosecdef as "isDefiner", via from pg_proc p join (
    select oprcode::oid, 'an operator' from pg_operator where oid >= 16384
    union select castfunc, 'a cast' from pg_cast where oid >= 16384
    union select amproc::oid, 'an operator class' from pg_amproc where oid >= 16384
    union select found[1]::oid, 'a domain' from pg_constraint, regexp_matches(conbin::text, ':funcid ([0-9]+)', 'g') found
      where contypid >= 16384
  ) calls (id, via) on calls.id = p.oid
  where has_function_privilege(session_user, p.oid, 'execute')`;

export interface UnnamedCall {
  id: number;
  signature: string;
  isDefiner: boolean;
  via: string;
}

/** Volatile, which is how the catalogue says "may have effects", but known to have none. */
const HARMLESS =
  /^(random\w*|clock_timestamp|timeofday|gen_random_\w+|uuid\w+|pg_sleep\w*|pg_\w+_size|pg_is_in_recovery|pg_partition_\w+|system\w*|bernoulli)$/;
/** They run SQL that is given as text, or show what other callers are running. */
const KNOWN_RISKS = /_to_xml|^(crosstab\d?|connectby|xpath_table|pg_stat_get_(backend_)?activity)$/;
/** Other callers' statements, and the credentials and samples of values that `pg_read_all_data` would open. */
const SYSTEM_TABLES = [
  'pg_stat_activity',
  'pg_stat_statements',
  'pg_authid',
  'pg_shadow',
  'pg_user_mapping',
  'pg_subscription',
];
const ACTING_WORDS = ['set', 'reset', 'execute', 'call', 'do', 'lock'];

function isRiskyItself({ name, language, isVolatile, isBuiltIn }: Routine, words: Set<string>): boolean {
  if (KNOWN_RISKS.test(name)) return true;
  if (isBuiltIn || language === 'c' || language === 'internal') return isVolatile && !HARMLESS.test(name);
  return !language.endsWith('sql') || ACTING_WORDS.some((word) => words.has(word));
}

/** Keeps the set of functions that could change a setting, run SQL or read what is hidden, through any chain of calls. */
export class RiskyRoutines {
  readonly #risky = new Map<number, string>();
  readonly #definers: string[];
  #others: (Routine & { words: Set<string> })[] = [];

  constructor(routines: Routine[]) {
    this.#definers = routines.filter(({ isDefiner }) => isDefiner).map(({ name }) => name);
    for (const routine of routines) {
      const words = wordsIn(routine.source);
      if (isRiskyItself(routine, words)) this.#risky.set(routine.id, routine.name);
      else if (!routine.isBuiltIn && routine.language !== 'c') this.#others.push({ ...routine, words });
    }
  }

  has(id: number): boolean {
    return this.#risky.has(id);
  }

  /** Adds those that name a risky function or a guarded table. False when there are none. */
  spread(tables: SurveyedTable[]): boolean {
    const guarded = tables.filter((table) => table.refused || hasHidden(table)).map(({ name }) => name);
    const names = [...this.#risky.values(), ...guarded, ...SYSTEM_TABLES].map((name) => [...wordsIn(name)]);
    const found = this.#others.filter(({ words }) => names.some((name) => name.every((word) => words.has(word))));
    for (const { id, name } of found) this.#risky.set(id, name);
    this.#others = this.#others.filter(({ id }) => !this.has(id));
    return found.length > 0;
  }

  /** For a survey's `refusalOf`. */
  refusals(tables: SurveyedTable[]): (sql: string) => string | undefined {
    const routines = byLastWord([...this.#risky.values(), ...this.#definers]);
    const relations = byLastWord([
      ...SYSTEM_TABLES,
      ...tables.filter(({ refused }) => refused).map(({ name }) => name),
    ]);
    return (sql) => {
      if (/u&"/i.test(sql)) return 'A name cannot be written as U&"…" here. Write its characters themselves.';
      const code = withoutStrings(sql, postgresSyntax);
      const words = wordsIn(code ?? sql);
      for (const word of words) {
        const relation = relations.get(word)?.find((name) => mentions(words, name));
        if (relation) return `"${relation}" cannot be read here.`;
        const routine = routines.get(word)?.find((name) => mentions(words, name) && (!code || mayCall(code, name)));
        if (routine) return `The function "${routine}" cannot be called here, since it could do more than read.`;
      }
      return undefined;
    };
  }
}

function byLastWord(names: string[]): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const name of new Set(names)) {
    const word = [...wordsIn(name)].at(-1) ?? 'select';
    found.set(word, [...(found.get(word) ?? []), name]);
  }
  return found;
}

/** A function of one argument can also be called as `value.name`. */
const mayCall = (code: string, name: string): boolean =>
  !/^\w+$/.test(name) || new RegExp(`\\b${name}"?\\s*\\(|\\.\\s*"?${name}\\b`, 'i').test(code);
