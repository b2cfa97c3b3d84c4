import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Document, isCollection, type YAMLMap } from 'yaml';
import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { type Limits, limitsSchema } from '../../../base/limits.ts';
import { connectionKinds } from '../../../workflow/connections/kinds.ts';
import { isSqlKind, type SqlKind, schemeOf } from '../../../workflow/connections/sql/dialect.ts';
import type { SqlDatabase } from '../../../workflow/connections/sql/sql-database.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';

export interface DatabaseSource {
  /** A PostgreSQL or MySQL URL, or the path of a SQLite file. A relative path starts at the workspace. */
  source: string;
  id: string;
  workspaceDir: string;
  limits?: Limits;
}

export async function withDatabase<T>(from: DatabaseSource, work: (database: SqlDatabase) => Promise<T>): Promise<T> {
  const { source, id, workspaceDir, limits = limitsSchema.parse({}) } = from;
  const kind = kindOf(source);
  // No error from the drivers quotes the password, and nothing else here is recorded.
  const database = kind.open({ [kind.key]: source }, { name: id, workspaceDir, limits, addSecret() {} });
  return work(database).finally(() => database.close());
}

/** A file is named in the server file, and a URL in `.env`. */
export function connectionTo(from: DatabaseSource): { connection: PlainObject; secrets: Record<string, string> } {
  const { key, dialect } = kindOf(from.source);
  if (dialect.schemes.length === 0) return { connection: { [key]: escapeTemplate(pathInFile(from)) }, secrets: {} };
  const variable = `DATABASE_URL_${from.id.toUpperCase().replaceAll('-', '_')}`;
  return { connection: { [key]: `\${{ env.${variable} }}` }, secrets: { [variable]: from.source } };
}

export function kindOf(source: string): SqlKind {
  const scheme = schemeOf(source);
  const kinds = connectionKinds.filter(isSqlKind);
  const kind = kinds.find(({ dialect: { schemes } }) => (scheme ? schemes.includes(scheme) : schemes.length === 0));
  if (kind) return kind;
  const urls = kinds.flatMap(({ dialect }) => dialect.schemes.slice(0, 1)).map((one) => `${one}://`);
  const remedy = `Give the path of a SQLite file, or a ${urls.join(' or ')} URL.`;
  throw new PatchbayError('invalid_request', `A ${scheme}:// URL cannot be imported. ${remedy}`);
}

/** A file inside the workspace moves with it. */
function pathInFile({ source, workspaceDir }: DatabaseSource): string {
  const absolute = resolve(workspaceDir, source);
  const inside = relative(workspaceDir, absolute).split(sep);
  return inside[0] === '..' || isAbsolute(inside.join(sep)) ? absolute : `./${inside.join('/')}`;
}

/** Each argument's schema takes one line, as a person would write it. */
export function toYaml(server: PlainObject & { tools: PlainObject }): string {
  const document = new Document(server, { aliasDuplicateObjects: false });
  for (const { value: tool } of (document.get('tools') as YAMLMap<unknown, YAMLMap>).items) {
    const input = tool?.get('input') as YAMLMap;
    const schemas = (input.get('properties') as YAMLMap).items.map(({ value }) => value);
    for (const node of [...schemas, input.get('required')]) if (isCollection(node)) node.flow = true;
  }
  return document.toString({ lineWidth: 0 });
}
