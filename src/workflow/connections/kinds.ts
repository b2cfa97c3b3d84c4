import type { ConnectionKind } from './connection.ts';
import { documentsKind } from './documents/kind.ts';
import { httpKind } from './http/kind.ts';
import { mysqlKind } from './mysql/kind.ts';
import { postgresKind } from './postgres/kind.ts';
import { smtpKind } from './smtp/kind.ts';
import { sqliteKind } from './sqlite/kind.ts';

export const connectionKinds: readonly ConnectionKind[] = [
  httpKind,
  sqliteKind,
  postgresKind,
  mysqlKind,
  documentsKind,
  smtpKind,
];
