import type { ConnectionKind } from '../connection.ts';
import { ApiClient } from './api-client.ts';
import { display } from './display.ts';
import { type HttpSettings, httpSettings } from './settings.ts';

export const httpKind: ConnectionKind<'http', HttpSettings> = {
  key: 'http',
  type: 'http',
  summary: 'An HTTP API, with its address and credentials.',
  settings: httpSettings,
  display,
  credentials: { 'auth.apiKey.value': 'secret' },
  suggestedName: 'api',
  editors: { settings: ['http', 'headers', 'query'], allows: (entry, editors) => editors.isListedHost(entry.http) },
  isPersonal: ({ auth }) => !!Object(auth).personal,
  open: (settings, surroundings) => new ApiClient(settings, surroundings),
};
