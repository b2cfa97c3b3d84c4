name: Shop

connections:
  api:
    http: https://shop.test

tools:
  listOrders:
    title: List orders
    description: List orders.
    input:
      type: object
      properties:
        state: { type: string }
        page: { type: integer }
    steps:
      - http:
          connection: api
          path: /orders
          query:
            state: ${{ args.state }}
            page: ${{ args.page }}

  purgeOrders:
    title: Purge orders
    description: Purge orders.
    input:
      type: object
      properties:
        older_than: { type: string }
    steps:
      - id: reply
        http:
          connection: api
          method: DELETE
          path: /orders
          query:
            older_than: ${{ args.older_than }}
    result: ${{ steps.reply.body || 'Done.' }}

  addOrder:
    title: Add an order
    description: Add an order.
    input:
      type: object
      properties:
        body:
          type: object
          properties:
            name: { type: string }
          required: [ name ]
    steps:
      - http:
          connection: api
          method: POST
          path: /orders
          json: ${{ args.body }}

  renameOrders:
    title: Rename orders
    description: Rename orders.
    input:
      type: object
      properties:
        name: { type: string }
      additionalProperties: false
    steps:
      - http:
          connection: api
          method: PUT
          path: /orders
          json:
            name: ${{ args.name }}

  getLogo:
    title: Get the logo
    description: Get the logo.
    steps:
      - http:
          connection: api
          path: /logo

  setLogo:
    title: Set the logo
    description: Set the logo.
    input:
      type: object
      properties:
        body: { type: string, description: Sent as image/png. }
    steps:
      - http:
          connection: api
          method: PUT
          path: /logo
          headers:
            Content-Type: image/png
          body: ${{ args.body }}
