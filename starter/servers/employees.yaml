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
            known (word, kind) as materialized (
              select casefold(word), max(kind) from question,
                (select word, 'ordinary' as kind from ordinary_words union all select word, 'name' from name_words)
              where word <> '' and instr(text, casefold(word)) group by 1
            ),
            -- Chinese has no spaces, so the longest known word is taken at each place.
            split (word, rest) as (
              select '', text from question
              union all
              select substr(rest, 1, value), substr(rest, value + 1) from split, json_each(coalesce(
                (select max(length(word)) from known where instr(rest, word) = 1
                  and not (word glob '[a-zà-ӿ]*' and substr(rest, length(word) + 1) glob '[a-z0-9à-ӿ-]*')),
                iif(rest glob '[a-z0-9à-ӿ]*', instr(rest, ' ') - 1, 1)))
              where rest <> ''
            ),
            -- A phrase is a run of words that are not ordinary. Other signs than punctuation are dropped.
            words as materialized (
              select word, ifnull(kind, 'unknown') as kind, not instr(:query, word) as is_capital,
                total(kind = 'ordinary') over reading as phrase, lag(word) over reading as word_before,
                -- "Alice in Wonderland", "Alice A. Jones" and "Jones, Alice" are some other Alice.
                (lead(word) over reading in ('in', 'of', 'the') and lead(kind, 2, '') over reading is null)
                  or (lead(word) over reading || lead(word, 2) over reading glob '[a-z].'
                    and lead(kind, 3, '') over reading is null)
                  -- So are "alice sales" and "Alice Quick", whose surnames are ordinary words.
                  or lead(word) over reading in (select casefold(word) from department_words)
                  or (lead(word) over reading glob '[a-z][a-z]*' and lead(word) over reading not glob 'work*'
                    and instr(:query, substr(word, 2) || ' '
                      || upper(substr(lead(word) over reading, 1, 1)) || substr(lead(word) over reading, 2)))
                  or (lag(word) over reading = ',' and lag(kind, 2, '') over reading is null) as is_qualified
              from split left join known using (word) where kind is not null or word glob '[a-z0-9à-ῼぁ-힣]*'
              window reading as (order by length(rest) desc)
            ),
            -- Capitals show where a full name begins and ends in its phrase.
            names as (
              select * from words where kind = 'name' or (kind = 'unknown' and (is_capital or phrase not in (
                select phrase from words where kind = 'name' and is_capital group by phrase having count(*) > 1)))
            ),
            named as (
              select id, phrase, count(distinct names.word) as size, word_before, is_capital
              from names join name_words on names.word = casefold(name_words.word) group by id, phrase
              having size = (select count(distinct word) from names whole where whole.phrase = names.phrase)
                and (size > 1 or (is_qualified is not 1 and names.word not in ('jr', 'sr', 'ii', 'iii')))
            ),
            topic (is_staff) as (select exists (select 1 from question, staff_phrases where text glob phrase))
            select
              (select group_concat(name || ' works in the ' || department || ' department.', ' ') from employees
                where id in (
                  -- One word of a name is not enough in a question about something else.
                  select id from named where size > 1 or is_staff or (is_capital and word_before in ('about', 'is'))
                    or exists (select 1 from words where word in ('work', 'works', 'team', 'dept'))
                    or not exists (select 1 from words where kind = 'unknown'))
              ) as answer,
              is_staff or (select count(distinct phrase) = 1 and max(kind = 'name') from names) or exists (
                select 1 from names where word_before in ('about', 'is', 'find')
                  and (is_capital or kind = 'name') and phrase not in (select phrase from named)
              ) as about_staff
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
