name: Expenses
description: Your own expenses.

connections:
  db:
    postgres: ${{ env.EXPENSES_DATABASE_URL }}

tools:
  my_expenses:
    description: Your expenses, oldest first.
    steps:
      - transaction:
          connection: db
          steps:
            # The setting ends with the transaction, so the next call on this connection starts as nobody.
            - sql:
                connection: db
                query: select set_config('app.email', :email, true)
                params:
                  email: ${{ caller.email }}
            # No filter is needed here: the database applies it.
            - sql:
                connection: db
                query: select item, amount from expenses order by id

  my_total:
    description: What you have spent in all, as of a minute ago at most.
    steps:
      - id: mine
        cache: 1m # kept apart for each caller
        call:
          tool: expenses/my_expenses
    result: ${{ steps.mine.data.reduce((sum, row) => sum + Number(row.amount), 0) }}

  add_expense:
    description: Records an expense of yours.
    input:
      type: object
      properties:
        item: { type: string, description: What was bought }
        amount: { type: number, exclusiveMinimum: 0, description: What it cost }
      required: [item, amount]
    steps:
      - transaction:
          connection: db
          steps:
            - sql:
                connection: db
                query: select set_config('app.email', :email, true)
                params:
                  email: ${{ caller.email }}
            - sql:
                connection: db
                write: true
                query: insert into expenses (item, amount) values (:item, :amount)
                params:
                  item: ${{ args.item }}
                  amount: ${{ args.amount }}
    result: Recorded.
