// The console imports this file too, so it uses nothing of Node.js.

/** In the order that they are listed. */
export const FINDING_KINDS = [
  'errors_rose',
  'wrong_argument',
  'invented_argument',
  'unknown_tool',
  'result_cut',
  'empty_search',
  'repeated_query',
  'never_called',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export interface ToolFigures {
  server: string;
  tool: string;
  calls: number;
  callers: number;
  /** Runs that ended as `error` or `interrupted`. */
  errors: number;
  errorRate: number;
  /** To three figures. `null` if no run has ended. */
  p50Ms: number | null;
  p95Ms: number | null;
  /** An estimate for its name, description and input schema. `null` if the tool is not there now. */
  descriptionTokens: number | null;
  /** An estimate for all the results that its callers read, and for the mean one. */
  resultTokens: number;
  meanResultTokens: number | null;
}

export interface VersionFigures {
  version: number;
  calls: number;
  errors: number;
}

export interface Finding {
  kind: FindingKind;
  /** Empty for a name that was tried on `/mcp`. */
  server: string;
  /** Empty for `unknown_tool`. */
  tool: string;
  /** The argument, the name that was tried, the search, or the query with `?` for its values. */
  subject: string;
  /** How many runs show it. */
  count: number;
  /** The latest fault, error or query as it was written. */
  example?: string;
  /** The ids of the latest of those runs, newest first. */
  runs: string[];
  /** Where to act on it in the server's file, if there is such a file. */
  path?: string[];
  /** For `errors_rose`: the version, the earlier ones together, and the version with which errors fell again. */
  rise?: { before: Omit<VersionFigures, 'version'>; after: VersionFigures; fixedIn?: number };
}

export interface Insights {
  since: string;
  until: string;
  /** Only if some of the period's records have not been read yet. The figures and findings are then of those that have. */
  partial?: { read: number; records: number };
  totals: Pick<ToolFigures, 'calls' | 'callers' | 'errors' | 'resultTokens'>;
  /** The most called first. */
  tools: ToolFigures[];
  findings: Finding[];
  /** How many rarer findings of each kind are left out. */
  omitted: Partial<Record<FindingKind, number>>;
}
