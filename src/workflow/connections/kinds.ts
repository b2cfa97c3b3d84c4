import type { ConnectionKind } from './connection.ts';
import { httpKinds } from './http/kinds.ts';
import { sqlKinds } from './sql/kinds.ts';

export const connectionKinds: readonly ConnectionKind[] = [...httpKinds, ...sqlKinds];
