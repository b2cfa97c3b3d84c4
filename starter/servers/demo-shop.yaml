# A model writes its own SQL here. Ask it for the top five customers by revenue.
# The server is private, so a caller needs a key: patchbay keys create <name>
name: Demo shop
description: A small shop's customers, products and orders.

connections:
  db:
    sqlite: ./demo-shop.db
    hide: [customers.phone] # Columns that look secret, such as password_hash, are hidden too.

tools:
  describe_schema:
    description: Tables, columns and keys. With no arguments, an overview.
    input:
      type: object
      properties:
        search: { type: string, description: Words to find in names and comments }
        tables: { type: array, items: { type: string }, description: "Tables to detail, with common values" }
    steps:
      - schema:
          connection: db
          search: ${{ args.search }}
          tables: ${{ args.tables }}

  run_query:
    description: >-
      Runs one read-only SQLite statement. Gives CSV of up to 200 rows (NULL is an empty field), so aggregate in SQL.
      Read describe_schema first.
    input:
      type: object
      properties:
        sql: { type: string }
      required: [sql]
    steps:
      - query:
          connection: db
          sql: ${{ args.sql }}
