import { z } from 'zod';
import { nameMap } from '../../../base/name-map.ts';
import { styleSchema } from '../../connections/http/parameter-styles.ts';
import { anyValue, connectionName, template, valueMap } from '../fields.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'TRACE', 'QUERY'] as const;
const STATUS_REMEDY = 'Write a status such as 404, or a class such as 2xx.';

const status = z.union(
  [z.int().min(100).max(599), z.string().regex(/^[1-5](xx|\d\d)$/i, STATUS_REMEDY)],
  STATUS_REMEDY,
);
const styles = nameMap(styleSchema).optional();

const carrier = {
  param: z.string().min(1).describe('The name of the parameter.'),
  in: z
    .enum(['query', 'json', 'variables'])
    .default('query')
    .describe("Whether it goes in the query, the JSON body or GraphQL's variables."),
};

const writtenLike = (example: string) => ({
  error: ({ code }: { code: string }) => (code === 'invalid_type' ? `Write it like ${example}.` : undefined),
});

const paginate = z.strictObject({
  items: template.optional().describe("A page's list, such as `${{ body.results }}`. By default, the body itself."),
  next: template.optional().describe("The next page's address, such as `${{ links.next }}` or `${{ body.next }}`."),
  cursor: z
    .strictObject(
      { ...carrier, value: template.describe('The next cursor, such as `${{ body.next_cursor }}`.') },
      writtenLike('{ param: cursor, value: "${{ body.next_cursor }}" }'),
    )
    .optional()
    .describe('Pages by a cursor that each reply gives.'),
  page: z
    .strictObject(
      {
        ...carrier,
        start: z.int().optional().describe('The first number: 1, or 0 with `offset`.'),
        offset: z.boolean().optional().describe('Counts items in place of pages.'),
      },
      writtenLike('{ param: page }'),
    )
    .optional()
    .describe('Pages by number, until a page is empty.'),
  more: template.optional().describe('Stops when this is false, such as `${{ body.has_more }}`.'),
  maxPages: z.int().positive().default(100).describe('More pages than this is an error.'),
});

const names = z.array(z.string());

const bodyFields = z.strictObject({
  optional: z.boolean().optional().describe('Sends no body when no field has a value.'),
  others: template.optional().describe('An object of more fields, under names that the body does not list.'),
  variants: z
    .array(
      z.strictObject({
        when: nameMap(z.array(z.unknown())).optional().describe('The values that fields must have.'),
        required: names.optional().describe('The fields that it needs.'),
        optional: names.optional().describe('The fields that it also takes, and that some other variant does not.'),
        multipart: z.boolean().optional().describe('Sends the fields as a multipart body.'),
      }),
    )
    .min(1)
    .optional()
    .describe('The sets of fields that go together. A body that fits none is refused.'),
});

const explain = z.strictObject({
  firstPage: z.int().optional().describe('The number of the first page, if it is not 1.'),
  pageSize: z.int().positive().optional().describe('The items on a page when the request gives no size.'),
  nextPage: template
    .optional()
    .describe('The argument that takes paging parameters which `query` lacks, such as `${{ args.next_page }}`.'),
});

const graphql = z.strictObject({
  query: z.string().min(1).meta({ field: 'lines' }).describe('A query or a mutation. Values go in as `$name`.'),
  variables: valueMap.optional().describe('The value of each `$name`. An absent value is left out.'),
  operationName: z.string().optional().describe('Which operation to run, if the text has several.'),
});

export const settings = z.strictObject({
  connection: connectionName('http').optional().describe('The connection that gives the address and credentials.'),
  method: z
    .preprocess((method) => (typeof method === 'string' ? method.toUpperCase() : method), z.enum(METHODS))
    .optional()
    .describe('GET by default, or POST when there is a body.'),
  path: template.optional().describe("Added to the connection's address. Each value stays inside its segment."),
  url: template.optional().describe("A whole address. With a connection, it must be on that connection's origin."),
  pathParams: nameMap(z.unknown())
    .meta({ field: 'map' })
    .optional()
    .describe('Values for `{name}` in the path, for lists and objects that need a style.'),
  query: valueMap.optional().describe('Query parameters. A list repeats the name; an absent value is left out.'),
  headers: valueMap.optional().describe('Headers. An absent value is left out.'),
  cookies: valueMap.optional().describe('Cookies. An absent value is left out.'),
  json: anyValue.optional().describe('A JSON body.'),
  form: valueMap.optional().describe('A URL-encoded form body.'),
  multipart: valueMap.optional().describe('A multipart body. A file is `{ filename, mediaType, text or base64 }`.'),
  body: anyValue.optional().describe('A raw body: text, or `{ base64, mediaType }`.'),
  graphql: graphql.optional().describe('A GraphQL request. A reply with `errors` fails the step.'),
  bodyFields: bodyFields.optional().describe('Rules for the fields under `json`, `form` or `multipart`.'),
  styles: z
    .strictObject({
      path: styles.describe('For `pathParams`.'),
      query: styles.describe('For `query`.'),
      headers: styles.describe('For `headers`.'),
      cookies: styles.describe('For `cookies`.'),
      form: styles.describe('For `form`.'),
      multipart: styles.describe('For `multipart`.'),
    })
    .optional()
    .describe("How named lists and objects are written, in OpenAPI's terms."),
  expect: z
    .union([status, z.array(status).min(1)], STATUS_REMEDY)
    .optional()
    .describe('The statuses that count as success, such as `[2xx, 404]`. 2xx by default.'),
  reply: z.enum(['json', 'text', 'binary']).optional().describe('Reads the reply as this, whatever type it declares.'),
  paginate: paginate
    .optional()
    .describe('Fetches every page. Its expressions see `body`, `headers`, `links` and `status`.'),
  explain: z
    .union([z.boolean(), explain])
    .optional()
    .describe("Adds to the step's value what only the status and headers tell, such as that there are more pages."),
  allowPrivate: z.boolean().optional().describe('Lets an expression or a redirect choose a private address.'),
});

export type Settings = z.output<typeof settings>;
export type PageSettings = z.output<typeof paginate>;
