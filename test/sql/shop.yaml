connections:
  db:
    DIALECT: ${{ env.SHOP_DATABASE }}
  rates:
    http: ${{ env.RATES_URL }}

tools:
  find_items:
    description: Items by id.
    input:
      type: object
      properties:
        ids: { type: array, items: { type: integer } }
    steps:
      - sql:
          connection: db
          query: select name, price, stock from items where id in (:ids) order by id
          params:
            ids: ${{ args.ids }}

  place_order:
    description: Orders items, all of them or none.
    input:
      type: object
      properties:
        customer: { type: string }
        items: { type: array, items: { type: integer } }
    steps:
      - transaction:
          connection: db
          steps:
            - each:
                in: ${{ args.items }}
                concurrency: 2
                steps:
                  - sql:
                      connection: db
                      write: true
                      query: insert into orders (customer, item) values (:customer, :item)
                      params:
                        customer: ${{ args.customer }}
                        item: ${{ item }}
                  - id: taken
                    sql:
                      connection: db
                      write: true
                      query: update items set stock = stock - 1 where id = :item and stock > 0
                      params:
                        item: ${{ item }}
                  - if: ${{ steps.taken.changes === 0 }}
                    fail: Item ${{ item }} is out of stock.
    result: Ordered.

  spending:
    description: What a customer has spent, in another currency.
    input:
      type: object
      properties:
        customer: { type: string }
        currency: { type: string }
    steps:
      - id: spent
        sql:
          connection: db
          query: |
            select count(*) as orders, coalesce(sum(price), 0) as total
            from orders join items on items.id = orders.item
            where customer = :customer
          params:
            customer: ${{ args.customer }}
      - id: rate
        http:
          connection: rates
          path: /rates/${{ args.currency }}
    result:
      orders: ${{ steps.spent.rows[0].orders }}
      total: ${{ steps.spent.rows[0].total * steps.rate.body.rate }}
