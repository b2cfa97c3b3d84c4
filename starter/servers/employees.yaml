# Three tools on a SQLite file. Save a change here and it is live at once.
name: Employees
description: Who works in which department.
access: public # A demonstration. Without this line, callers need a key.

connections:
  db:
    sqlite: ./employees.db

tools:
  find_employee:
    title: Find an employee
    description: The employees whose name contains the given text, each with their department.
    input:
      type: object
      properties:
        name: { type: string, minLength: 1, description: A name or part of one }
      required: [name]
    steps:
      - id: people
        sql:
          connection: db
          query: select name, department from employees where instr(casefold(name), casefold(:name)) order by name
          params:
            name: ${{ args.name }}
      - if: ${{ steps.people.rows.length === 0 }}
        fail: { status: 404, message: Employee not found }

  list_department:
    title: List a department
    description: Everyone who works in a department.
    input:
      type: object
      properties:
        department: { type: string, description: "The department's name, such as Engineering" }
      required: [department]
    steps:
      - id: people
        sql:
          connection: db
          query: select name, department from employees where casefold(department) = casefold(:department) order by name
          params:
            department: ${{ args.department }}
      - if: ${{ steps.people.rows.length === 0 }}
        fail: { status: 404, message: Department not found }

  # patchbay.yaml sends a plain {"query": "..."} here. What is left of it without its ordinary
  # words must be a whole name or part of one: "Alice" is Alice Smith, and "Mary Alice" is not.
  ask:
    title: Ask about an employee
    description: Answers a plain question about where an employee works.
    input:
      type: object
      properties:
        query: { type: string, maxLength: 2000, description: "A question, such as: Tell me about employee Alice." }
      required: [query]
    steps:
      - id: found
        sql:
          connection: db
          query: |
            with recursive question (text) as (select casefold(replace(:query, '’', '''')) || ' '),
            known (word, is_ordinary) as materialized (
              select casefold(word), max(is_ordinary)
              from question, (select word, 1 as is_ordinary from ordinary_words union all select word, 0 from name_words)
              where word <> '' and instr(text, casefold(word)) group by 1
            ),
            -- Chinese has no spaces, so the longest known word is taken at each place.
            split (word, rest) as (
              select '', ltrim(text, ' "''“”()*-' || char(9, 10, 13)) from question
              union all
              select substr(rest, 1, value), ltrim(substr(rest, value + 1), ' "''“”()*-' || char(9, 10, 13))
              from split, json_each(coalesce(
                (select max(length(word)) from known where instr(rest, word) = 1 and not (
                  word glob '[a-zà-ӿ]*' and substr(rest, length(word) + 1) glob '[a-z0-9à-ӿ-]*')),
                iif(rest glob '[a-z0-9à-ӿ]*', instr(rest, ' ') - 1, 1)))
              where rest <> ''
            ),
            words as materialized (
              select word, is_ordinary is 1 as is_ordinary, is_ordinary is 0 as is_name, is_ordinary is null as is_unknown,
                instr(:query, upper(substr(word, 1, 1)) || substr(word, 2)) and word glob '[a-z]*' as is_capital,
                total(is_ordinary) over reading as phrase,
                lag(word) over reading as word_before,
                -- "Alice in Wonderland", "Alice A. Jones" and "Jones, Alice" are some other Alice.
                (lead(word) over reading in ('in', 'of', 'the') and lead(is_ordinary, 2, 1) over reading is null)
                  or (lead(word) over reading glob '[a-z]' and lead(word, 2) over reading = '.' and lead(is_ordinary, 3, 1) over reading is null)
                  or (lag(word) over reading = ',' and lag(is_ordinary, 2, 1) over reading is null) as is_qualified
              from split left join known using (word) where word <> ''
              window reading as (order by length(rest) desc)
            ),
            -- Each run of other words may be a name. Capitals show where a full name begins and ends.
            names as (
              select * from words where not is_ordinary and (is_capital or is_name or phrase not in (
                select phrase from words where is_name and is_capital group by phrase having count(*) > 1))
            ),
            named as (
              select id, phrase, count(distinct names.word) as size from names join name_words on names.word = casefold(name_words.word)
              group by id, phrase
              having size = (select count(distinct word) from names whole where whole.phrase = names.phrase)
                and (size > 1 or (is_qualified is not 1 and length(names.word) > 1 and names.word not in ('jr', 'sr', 'ii', 'iii')))
            ),
            topic (is_staff) as (select exists (select 1 from question, staff_phrases where text glob phrase))
            select
              -- A first name alone counts only in a question about staff or work, or in one with no unknown word.
              (select group_concat(name || ' works in the ' || department || ' department.', ' ') from employees where id in (
                select id from named where size > 1 or is_staff
                  or exists (select 1 from words where word in ('work', 'works', 'team'))
                  or not exists (select 1 from words where is_unknown)
              )) as answer,
              is_staff
                or exists (select 1 from names where word_before in ('about', 'is', 'find') and (is_capital or (is_name and phrase not in (select phrase from named))))
                or (select count(distinct phrase) = 1 and max(is_name) from names) as about_staff
            from topic
          params:
            query: ${{ args.query }}
      - switch:
          - when: ${{ steps.found.rows[0].answer }}
            steps:
              - set: ${{ steps.found.rows[0].answer }}
          - when: ${{ steps.found.rows[0].about_staff }}
            steps:
              - fail: { status: 404, message: Employee not found }
          - else:
              - fail: { status: 400, message: Invalid query }
