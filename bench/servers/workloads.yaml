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

  report:
    description: A report, passed on whole.
    input: { type: object, properties: { topic: { type: string }, kb: { type: integer } }, required: [topic, kb] }
    steps:
      - id: report
        http:
          connection: mock
          path: /report
          query:
            topic: ${{ args.topic }}
            kb: ${{ args.kb }}

  in_stock:
    description: The cheap products of a report that are in stock.
    input: { type: object, properties: { topic: { type: string }, kb: { type: integer } }, required: [topic, kb] }
    steps:
      - id: report
        http:
          connection: mock
          path: /report
          query:
            topic: ${{ args.topic }}
            kb: ${{ args.kb }}
      - code: |
          const { opening, items, closing } = steps.report.body
          const found = items.filter((item) => item.stock > 0 && item.price < 20).map(({ id, name }) => ({ id, name }))
          return { opening, found, closing }

  order:
    description: One order.
    input: { type: object, properties: { id: { type: integer } }, required: [id] }
    steps:
      - sql:
          connection: db
          query: select * from orders where id = :id
          params:
            id: ${{ args.id }}

  orders:
    description: A range of orders.
    input: { type: object, properties: { first: { type: integer }, last: { type: integer } }, required: [first, last] }
    steps:
      - sql:
          connection: db
          query: select * from orders where id between :first and :last
          params:
            first: ${{ args.first }}
            last: ${{ args.last }}

  reviews:
    description: A range of reviews, in Chinese.
    input: { type: object, properties: { first: { type: integer }, last: { type: integer } }, required: [first, last] }
    steps:
      - sql:
          connection: db
          query: select * from reviews where id between :first and :last
          params:
            first: ${{ args.first }}
            last: ${{ args.last }}

  wide:
    description: A range of rows with many columns.
    input: { type: object, properties: { first: { type: integer }, last: { type: integer } }, required: [first, last] }
    steps:
      - sql:
          connection: db
          query: select * from wide where id between :first and :last
          params:
            first: ${{ args.first }}
            last: ${{ args.last }}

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
