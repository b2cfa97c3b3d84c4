// PLACEHOLDER
import type { ConnectionKind } from '../connection.ts';

export const httpKinds: ConnectionKind[] = [];
