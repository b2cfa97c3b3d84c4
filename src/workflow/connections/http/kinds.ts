import type { ConnectionKind } from '../connection.ts';
import { ApiClient } from './api-client.ts';
import { type HttpSettings, httpSettings } from './settings.ts';

const http: ConnectionKind<'http', HttpSettings> = {
  key: 'http',
  type: 'http',
  summary: 'An HTTP API, with its address and credentials.',
  settings: httpSettings,
  open: (settings, surroundings) => new ApiClient(settings, surroundings),
};

export const httpKinds: ConnectionKind[] = [http];
