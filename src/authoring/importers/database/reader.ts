import { randomBytes } from 'node:crypto';
import { Cancellation } from '../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { objectionToUser } from '../../../workflow/connections/sql/explore/explored-database.ts';
import type { Hiding } from '../../../workflow/connections/sql/explore/hiding.ts';
import {
  type Explorer,
  type Reader,
  type Survey,
  visibleTables,
} from '../../../workflow/connections/sql/explore/survey.ts';
import type { SqlDatabase } from '../../../workflow/connections/sql/sql-database.ts';
import { type DatabaseSource, withDatabase } from './database-source.ts';

export interface PlannedReader {
  user: string;
  url: string;
  /** For a person to run instead. */
  script: string;
  /** Makes the user and proves that it is safe, or else leaves nothing. Gives what drops it again. */
  create(): Promise<() => Promise<void>>;
}

const run = (database: SqlDatabase, text: string) =>
  database.query({ text, values: [], write: true }, new Cancellation());

/** `undefined` for a database that has no users. */
export function planReader(
  from: DatabaseSource,
  explorer: Explorer,
  survey: Survey,
  hiding: Hiding,
): PlannedReader | undefined {
  const { createReader, dropReader } = explorer;
  if (!createReader || !dropReader) return undefined;
  // A new name each time, so that no user that something else relies on is ever changed. MySQL allows 32 characters.
  const user = `patchbay_${from.id.slice(0, 16).replaceAll('-', '_')}_${randomBytes(3).toString('hex')}`;
  // The ending satisfies MySQL's usual password policy.
  const reader = { user, password: `${randomBytes(24).toString('base64url')}_aZ1` };
  const url = urlFor(from.source, reader, survey.database);

  const drop = () =>
    withDatabase(from, async (database) => {
      // A grant that was never made cannot always be revoked.
      for (const statement of dropReader(survey, user)) await run(database, statement).catch(() => {});
    });

  async function create(): Promise<() => Promise<void>> {
    try {
      await withDatabase(from, async (database) => {
        for (const statement of createReader?.(survey, reader, true) ?? []) await run(database, statement);
      });
      const seen = await withDatabase({ ...from, source: url }, (database) => explorer.survey(database, hiding));
      const objection = objectionToUser(seen);
      if (objection) throw new Error(`${objection} Every user has that right, so revoke it from PUBLIC first.`);
      if (visibleTables(seen).length === 0)
        throw new Error('It could read no table. Give the URL of their owner, or of an administrator.');
      return drop;
    } catch (error) {
      await drop();
      const reason = messageOf(error).replaceAll(reader.password, '…');
      throw new PatchbayError('invalid_request', `No reader was made, and nothing was imported. ${reason}`);
    }
  }

  const statements = createReader(survey, reader, false).map((statement) => `${statement};`);
  return { user, url, script: `${statements.join('\n')}\n\nThen import ${url}`, create };
}

/** It keeps the host and the TLS settings, and nothing that proves who the first user is. */
function urlFor(source: string, { user, password }: Reader, database: string): string {
  const [, scheme, host, query = ''] = /^([^/]+\/\/)(?:[^/?]*@)?([^/?]*)[^?]*(?:\?(.*))?$/s.exec(source) ?? [];
  const kept = query.split('&').filter((pair) => pair && !/^(user|password\d?|ssl-?(cert|key|password))=/.test(pair));
  return `${scheme}${user}:${password}@${host}/${encodeURIComponent(database)}${kept.length > 0 ? `?${kept.join('&')}` : ''}`;
}
