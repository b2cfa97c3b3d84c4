import type { RunSummary } from '../../../src/store/run-record.ts';

export const callerName = ({ caller }: Pick<RunSummary, 'caller'>): string => caller.name ?? caller.email ?? caller.id;

export const clientName = ({ client }: Pick<RunSummary, 'client'>): string => client.name ?? client.via;
