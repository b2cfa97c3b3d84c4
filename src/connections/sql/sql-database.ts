// PLACEHOLDER
import type { OpenConnection } from '../connection.ts';

export interface SqlDatabase extends OpenConnection {}
