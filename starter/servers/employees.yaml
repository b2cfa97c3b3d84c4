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

  # patchbay.yaml sends a plain {"query": "..."} here. Views help it: `mentions` has each way to
  # name each person, and `staff_phrases` has the signs of a question about staff.
  ask:
    title: Ask about an employee
    description: Answers a plain question about where an employee works.
    input:
      type: object
      properties:
        query: { type: string, description: "A question, such as: Tell me about employee Alice." }
      required: [query]
    steps:
      - id: found
        sql:
          connection: db
          query: |
            with named as materialized (
              select id, part from mentions
              where ' about ' || replace(casefold(:query), '’', '''') || ' ' glob casefold(whole_words)
                -- "Alice Jones" is some other Alice.
                and (part like '% %' or :query not glob '*' || part || ' [A-Z][a-z]*')
                and not exists (select 1 from never_after_a_name where :query like part || ' ' || word || ' %')
            )
            select
              group_concat(name || ' works in the ' || department || ' department.', ' ') as answer,
              exists (select 1 from staff_phrases where :query glob phrase) as about_staff
            from employees
            where id in (
              -- The fullest name wins: "Alice Smith" does not also mean every other Alice.
              select id from named
              where not exists (select 1 from named fuller where fuller.part <> named.part and instr(fuller.part, named.part))
            )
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
