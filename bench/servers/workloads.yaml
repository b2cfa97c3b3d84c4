connections:
  mock:
    http: ${{ env.MOCK_URL }}
  db:
    sqlite: ${{ env.DATABASE }}

tools:
  echo:
    description: Returns its argument.
    input: { type: object, properties: { text: { type: string } }, required: [text] }
    result: ${{ args.text }}

  http:
    description: The temperature in a city.
    input: { type: object, properties: { city: { type: string } }, required: [city] }
    steps:
      - id: now
        http:
          connection: mock
          path: /current
          query:
            city: ${{ args.city }}
    result: It is ${{ steps.now.body.temperature }} °C in ${{ steps.now.body.city }}.

  sql:
    description: One item.
    input: { type: object, properties: { id: { type: integer } }, required: [id] }
    steps:
      - sql:
          connection: db
          query: select id, name from items where id = :id
          params:
            id: ${{ args.id }}

  slow_query:
    description: Keeps SQLite busy.
    steps:
      - sql:
          connection: db
          query: select count(*) from items a, items b where a.id <= 100 and a.id + b.id > 0

  busy_code:
    description: Keeps the sandbox busy.
    steps:
      - code: |
          const end = Date.now() + 500
          while (Date.now() < end);
          return 'done'
