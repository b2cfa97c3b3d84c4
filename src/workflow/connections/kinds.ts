import type { ConnectionKind } from './connection.ts';
import { httpKinds } from './http/kinds.ts';
import { mysqlKind } from './mysql/kind.ts';
import { postgresKind } from './postgres/kind.ts';
import { sqliteKind } from './sqlite/kind.ts';

export const connectionKinds: readonly ConnectionKind[] = [...httpKinds, sqliteKind, postgresKind, mysqlKind];
