sources:
  mock:
    kind: http
    baseUrl: ${MOCK_URL}
    allowedIpRanges: [127.0.0.1/32]
  db:
    kind: sqlite
    database: ${DATABASE}

tools:
  # Toolbox cannot put fields into a sentence, so it returns the reply whole.
  http:
    kind: http
    source: mock
    description: The temperature in a city.
    method: GET
    path: /current
    queryParams:
      - { name: city, type: string, description: The city. }
  sql:
    kind: sqlite-sql
    source: db
    description: One item.
    statement: select id, name from items where id = ?
    parameters:
      - { name: id, type: integer, description: The item's id. }
