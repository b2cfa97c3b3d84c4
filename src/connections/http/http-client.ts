// PLACEHOLDER
import type { OpenConnection } from '../connection.ts';

export interface HttpClient extends OpenConnection {}
