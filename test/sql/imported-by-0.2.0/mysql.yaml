description: The tables of the MySQL database shop.
connections:
  db:
    mysql: ${{ env.DATABASE_URL_SHOP }}
tools:
  list_accounts:
    description: List or filter the rows of the table accounts, a page at a time. Each column given must match exactly.
    input:
      type: object
      properties:
        id: { type: number, description: "id (decimal(20,0))" }
        name: { type: string, description: name (varchar(9)) }
        column_3: { type: string, description: 城市 (varchar(9)) }
        password_hash: { type: string, description: password_hash (varchar(9)) }
        token_count: { type: integer, description: token_count (int) }
        search: { type: string, description: "Keeps rows whose text contains this, in any case." }
        limit: { type: integer, minimum: 1, maximum: 1000, default: 50, description: The most rows to return. }
        offset: { type: integer, minimum: 0, default: 0, description: "Rows to skip: the nextOffset of the page before." }
      additionalProperties: false
    steps:
      - id: page
        sql:
          connection: db
          query: |-
            select `id`, `name`, `城市`, `doc`, `password_hash`, `token_count`
            from `accounts`
            where (:id is null or `id` = :id)
              and (:name is null or `name` = :name)
              and (:column_3 is null or `城市` = :column_3)
              and (:password_hash is null or `password_hash` = :password_hash)
              and (:token_count is null or `token_count` = :token_count)
              and (:search is null or instr(lower(concat_ws(' ', `name`, `城市`, `password_hash`)), lower(:search)) > 0)
            order by `id`
            limit :limit offset :offset
          params:
            id: ${{ args.id }}
            name: ${{ args.name }}
            column_3: ${{ args.column_3 }}
            password_hash: ${{ args.password_hash }}
            token_count: ${{ args.token_count }}
            search: ${{ args.search }}
            offset: ${{ args.offset }}
            limit: ${{ args.limit + 1 }}
    result:
      rows: ${{ steps.page.rows.slice(0, args.limit) }}
      nextOffset: "${{ steps.page.rows.length > args.limit ? args.offset + args.limit : null }}"
  get_accounts:
    description: Get one row of the table accounts by its id.
    input:
      type: object
      properties:
        id: { type: number, description: "id (decimal(20,0))" }
      required: [ id ]
      additionalProperties: false
    steps:
      - id: found
        sql:
          connection: db
          query: |-
            select `id`, `name`, `城市`, `doc`, `password_hash`, `token_count`
            from `accounts`
            where `id` = :id
          params:
            id: ${{ args.id }}
      - if: ${{ steps.found.rows.length === 0 }}
        fail:
          message: No row of accounts has id ${{ args.id }}.
          status: 404
    result: ${{ steps.found.rows[0] }}
  insert_accounts:
    description: Add a row to the table accounts.
    input:
      type: object
      properties:
        id: { type: number, description: "id (decimal(20,0))" }
        name: { type: string, description: name (varchar(9)) }
        column_3: { type: string, description: 城市 (varchar(9)) }
        doc: { description: doc (json) }
        password_hash: { type: string, description: password_hash (varchar(9)) }
        token_count: { type: integer, description: token_count (int) }
      required: [ id ]
      additionalProperties: false
    steps:
      - sql:
          connection: db
          write: true
          query: |-
            insert into `accounts` (`id`, `name`, `城市`, `doc`, `password_hash`, `token_count`)
            values (:id, coalesce(:name, default(`name`)), :column_3, :doc, :password_hash, :token_count)
          params:
            id: ${{ args.id }}
            name: ${{ args.name }}
            column_3: ${{ args.column_3 }}
            doc: ${{ args.doc }}
            password_hash: ${{ args.password_hash }}
            token_count: ${{ args.token_count }}
  update_accounts:
    description: Change one row of the table accounts. Columns left out keep their values.
    input:
      type: object
      properties:
        id: { type: number, description: "id (decimal(20,0))" }
        name: { type: string, description: name (varchar(9)) }
        column_3: { type: string, description: 城市 (varchar(9)) }
        doc: { description: doc (json) }
        password_hash: { type: string, description: password_hash (varchar(9)) }
        token_count: { type: integer, description: token_count (int) }
        clear: { type: array, items: { type: string, enum: [ name, column_3, doc, password_hash, token_count ] }, description: Columns to set to NULL. }
      required: [ id ]
      additionalProperties: false
    steps:
      - id: updated
        sql:
          connection: db
          write: true
          query: |-
            update `accounts`
            set `name` = case when 'name' in (:clear) then null else coalesce(:name, `name`) end,
              `城市` = case when 'column_3' in (:clear) then null else coalesce(:column_3, `城市`) end,
              `doc` = case when 'doc' in (:clear) then null else coalesce(:doc, `doc`) end,
              `password_hash` = case when 'password_hash' in (:clear) then null else coalesce(:password_hash, `password_hash`) end,
              `token_count` = case when 'token_count' in (:clear) then null else coalesce(:token_count, `token_count`) end
            where `id` = :id
          params:
            id: ${{ args.id }}
            name: ${{ args.name }}
            column_3: ${{ args.column_3 }}
            doc: ${{ args.doc }}
            password_hash: ${{ args.password_hash }}
            token_count: ${{ args.token_count }}
            clear: ${{ args.clear }}
      - if: ${{ steps.updated.changes === 0 }}
        fail:
          message: No row of accounts has id ${{ args.id }}.
          status: 404
    result:
      changes: ${{ steps.updated.changes }}
  delete_accounts:
    description: Delete one row of the table accounts.
    input:
      type: object
      properties:
        id: { type: number, description: "id (decimal(20,0))" }
      required: [ id ]
      additionalProperties: false
    steps:
      - id: deleted
        sql:
          connection: db
          write: true
          query: |-
            delete from `accounts`
            where `id` = :id
          params:
            id: ${{ args.id }}
      - if: ${{ steps.deleted.changes === 0 }}
        fail:
          message: No row of accounts has id ${{ args.id }}.
          status: 404
    result:
      changes: ${{ steps.deleted.changes }}
