import { setTimeout } from 'node:timers/promises';
import { defineConnection, PatchbayError } from 'patchbay-mcp';
import { z } from 'zod';

const CONNECT_MS = 5000;
const AUTHENTICATION_FAILED = 18;

export const mongodb = defineConnection({
  name: 'mongodb',
  summary: 'A MongoDB database.',
  display: { label: 'MongoDB', icon: 'database', color: 'green', zh: { summary: 'MongoDB 数据库。' } },
  settings: z.object({
    mongodb: z
      .string()
      .regex(/^mongodb(\+srv)?:\/\/[^/]+\/[^?]/, 'Write mongodb://user:password@host/database.')
      .describe('Its URL, such as `mongodb://user:password@host:27017/shop`.'),
    write: z.boolean().default(false).describe('Allows steps to change the database. Without it, they only read.'),
  }),
  async open({ mongodb: url, write }, { name }) {
    const { MongoClient, BSON } = await import('mongodb');
    // The driver would wait 30 s for a server that is down.
    const patience = /[?&]serverSelectionTimeoutMS=/i.test(url) ? {} : { serverSelectionTimeoutMS: CONNECT_MS };
    const client = new MongoClient(url, { ...patience, useBigInt64: true, bsonRegExp: true });
    await client.connect();
    return { name, client, db: client.db(), write, BSON };
  },
  async test({ db }) {
    const collections = await db.listCollections({}, { nameOnly: true, authorizedCollections: true }).toArray();
    return `Connected to ${db.databaseName}. Collections: ${collections.length}.`;
  },
  close: ({ client }) => client.close(),
});

export function assertWritable({ name, write }) {
  if (write) return;
  throw new PatchbayError('forbidden', `The connection "${name}" only reads. To allow this, add "write: true" to it.`);
}

/**
 * The driver waits for ever if it writes to a socket that closed earlier in the same turn of the event loop. Timers run
 * after it has been told of those.
 */
export const afterClosedSockets = () => setTimeout(0);

/** Tells Patchbay whether the server may have acted, which decides on retries and on what the caller is told. */
export function translated(error, { writes }) {
  const lostSocket = /Network|PoolCleared/.test(error.name) || ['EPIPE', 'ECONNRESET'].includes(error.code);
  if (!lostSocket && !error.name.startsWith('Mongo')) return error;
  const fail = (code, retry) => new PatchbayError(code, `MongoDB: ${error.message}`, { retry, cause: error });
  if (error.code === AUTHENTICATION_FAILED) return fail('connection_failed');
  if (error.name === 'MongoServerSelectionError') return fail('connection_failed', 'unsent');
  if (lostSocket) return fail('connection_failed', 'transient');
  if (!writes) return fail('upstream_error');
  // A write of many documents is not atomic.
  const warning = 'Some documents may have been written, so check before calling again.';
  return new PatchbayError('outcome_unknown', `${warning} MongoDB: ${error.message}`, { cause: error });
}
