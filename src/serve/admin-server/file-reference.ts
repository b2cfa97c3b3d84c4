import type { z } from 'zod';
import { asWritten, type JsonSchema } from '../../workflow/definition/json-schema.ts';
import { serverSchema, toolSchema } from '../../workflow/definition/server-schema.ts';

const EXAMPLE = `name: Shop
description: Orders and parcels.

connections:
  db:
    sqlite: ./shop.db # or "postgres: URL", or "mysql: URL"
  carrier:
    http: https://carrier.example
    headers:
      Authorization: Bearer \${{ env.CARRIER_KEY }}

tools:
  track_order:
    description: Where an order's parcel is now.
    input:
      type: object
      properties:
        order: { type: integer, description: The order's number. }
      required: [order]
    steps:
      - id: found
        sql:
          connection: db
          query: select parcel from orders where id = :order
          params:
            order: \${{ args.order }}
      - if: \${{ steps.found.rows.length === 0 }}
        fail: There is no order \${{ args.order }}.
      - id: parcel
        http:
          connection: carrier
          path: /parcels/\${{ steps.found.rows[0].parcel }}
    result:
      place: \${{ steps.parcel.body.place }}
`;

const RULES = [
  '`${{ }}` holds one JavaScript expression. A value that is exactly one keeps its type; inside text it becomes text.',
  "Steps see `args`, `steps.<id>` (an earlier step's output, or null if it was skipped), `caller` and `request`.",
  '`env.NAME` exists only in `connections` and `service`. Never write a secret in the file: name a variable, and ask the person to set it in .env.',
  'Quote a value whose expression holds ": " or " #", or stands inside `{ }` or `[ ]`.',
  'A SQL `query` never holds an expression: use `:name` and `params`. It only reads, unless the step says `write: true`.',
  'An absent optional argument binds NULL in `params` and is left out of `query`, `headers` and `json`. In text it is an error: use `??`.',
  'Without `result`, the caller gets the value of the last step: `body` for `http`, `rows` for `sql`.',
  'To host another MCP server, write `service` with `command`, `args` and `env`, or with `url` and `headers`.',
];

function keysOf(schema: z.ZodType): string {
  const keys = Object.entries(asWritten(schema).properties as Record<string, JsonSchema>);
  return keys.map(([key, { description }]) => `- \`${key}\`${description ? `: ${description}` : ''}`).join('\n');
}

/** The format of a server file, short enough for a model to read before each task. */
export function fileReference(): string {
  return [
    '# A server file',
    'One YAML file is one MCP server. Each entry under `tools` is a tool, whose steps run in order.',
    `\`\`\`yaml\n${EXAMPLE}\`\`\``,
    '## Rules',
    RULES.map((rule) => `- ${rule}`).join('\n'),
    '## Keys of the file',
    keysOf(serverSchema),
    '## Keys of a tool',
    keysOf(toolSchema),
    'The topic "steps" has every kind of step. The topic "schema" has every key, for connections and services too.',
  ].join('\n\n');
}
