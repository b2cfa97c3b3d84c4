// PLACEHOLDER
import type { ConnectionKind } from '../connection.ts';

export const sqlKinds: ConnectionKind[] = [];
