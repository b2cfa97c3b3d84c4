import { defineStep, PatchbayError } from 'patchbay-mcp';
import { z } from 'zod';
import { afterClosedSockets, assertWritable, mongodb, translated } from './connection.js';
import { assertOnlyValues, checkOperators } from './operators.js';
import { fromBson, isMap, toBson } from './values.js';

const document = z.record(z.string(), z.unknown());
const collection = z.string().min(1).describe('The name of the collection.');
const limit = z.int().min(1).max(10_000).default(100).describe('The most documents to give. `more` tells of others.');
const DOCUMENTS = '`documents`, a list, and `more`, which is true if the limit left some out.';

const common = (label, zh) => ({
  connection: mongodb,
  reach: 'closed',
  display: { label, icon: 'database', color: 'green', subtitle: ['collection'], zh },
});

export const find = defineStep({
  ...common('MongoDB find', { label: 'MongoDB 查询', summary: '查找符合条件的文档。' }),
  name: 'find',
  summary: 'Finds the MongoDB documents that match a filter.',
  output: DOCUMENTS,
  effect: 'read',
  settings: z.object({
    collection,
    filter: document.default({}).describe('A MongoDB query. Operators such as `$gt` must be written in the file.'),
    projection: document.optional().describe('The fields to give, such as `{name: 1}`.'),
    sort: z
      .record(z.string(), z.literal([1, -1]))
      .optional()
      .describe('1 for ascending, -1 for descending.'),
    limit,
    skip: z.int().min(0).default(0).describe('How many documents to pass over.'),
  }),
  check: (written, problem) => checkOperators(written, [], problem),
  run({ collection, filter, projection, sort, skip, limit }, context) {
    const { written, connection, signal, limits } = context;
    const { db, BSON } = connection;
    assertOnlyValues(filter, written.filter, 'filter', false);
    assertOnlyValues(projection ?? {}, written.projection, 'projection', true);
    const options = { projection: toBson(projection, BSON), sort, skip, limit: limit + 1 };
    const cursor = db.collection(collection).find(toBson(filter, BSON), { ...options, signal, maxTimeMS: limits.call });
    return readUpTo(limit, cursor, context, { writes: false });
  },
});

/** A stage can only come from the file, so the file alone tells whether a pipeline writes. */
const writesIn = (pipeline) =>
  Array.isArray(pipeline) && pipeline.some((stage) => isMap(stage) && ('$out' in stage || '$merge' in stage));

export const aggregate = defineStep({
  ...common('MongoDB aggregate', { label: 'MongoDB 聚合', summary: '运行聚合管道。' }),
  name: 'aggregate',
  summary: 'Runs a MongoDB aggregation pipeline.',
  output: DOCUMENTS,
  effect: ({ pipeline }) => (writesIn(pipeline) ? 'write' : 'read'),
  settings: z.object({
    collection,
    pipeline: z.array(document).describe('Its stages. `$out` and `$merge` need `write: true` on the connection.'),
    limit,
  }),
  check: (written, problem) => checkOperators(written, [], problem),
  run({ collection, pipeline, limit }, context) {
    const { written, connection, signal, limits } = context;
    assertOnlyValues(pipeline, written.pipeline, 'pipeline', true);
    const writes = writesIn(pipeline);
    if (writes) assertWritable(connection);
    const stages = toBson(writes ? pipeline : [...pipeline, { $limit: limit + 1 }], connection.BSON);
    const cursor = connection.db.collection(collection).aggregate(stages, { signal, maxTimeMS: limits.call });
    return readUpTo(limit, cursor, context, { writes });
  },
});

export const insert = defineStep({
  ...common('MongoDB insert', { label: 'MongoDB 插入', summary: '向集合插入文档。' }),
  name: 'insert',
  summary: 'Inserts documents into a MongoDB collection.',
  output: '`ids`, the `_id` of each new document.',
  settings: z.object({
    collection,
    documents: z.array(document).min(1).max(10_000).describe('The new documents.'),
  }),
  async run({ collection, documents }, { connection }) {
    assertWritable(connection);
    const { db, BSON } = connection;
    await afterClosedSockets();
    try {
      const { insertedIds } = await db.collection(collection).insertMany(toBson(documents, BSON));
      return { ids: fromBson(Object.values(insertedIds), BSON) };
    } catch (error) {
      // The driver wraps every failure of a batch, the network's too.
      const made = error.result?.insertedCount ?? 0;
      const wasRefused = error.writeErrors?.length > 0;
      if (made === 0 && wasRefused) throw translated(error, { writes: false });
      if (made === 0)
        throw translated(error.errorResponse instanceof Error ? error.errorResponse : error, { writes: true });
      const message = `The first ${made} of ${documents.length} documents were inserted, and calling again would repeat them. MongoDB: ${error.message}`;
      throw new PatchbayError('outcome_unknown', message, { details: { inserted: made } });
    }
  },
});

async function readUpTo(limit, cursor, { connection: { BSON }, limits }, { writes }) {
  const documents = [];
  let bytes = 0;
  await afterClosedSockets();
  try {
    // Leaving the loop closes the cursor.
    for await (const found of cursor) {
      if (documents.length === limit) return { documents, more: true };
      bytes += BSON.calculateObjectSize(found);
      if (bytes > limits.reply) {
        const remedy = 'Ask for fewer documents or fields, or raise limits.reply in patchbay.yaml.';
        throw new PatchbayError('limit_exceeded', `The documents are larger than ${limits.reply} bytes. ${remedy}`);
      }
      documents.push(fromBson(found, BSON));
    }
  } catch (error) {
    throw translated(error, { writes });
  }
  return { documents, more: false };
}
