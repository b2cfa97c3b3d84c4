import { TRIGGER_TEMPLATES } from './trigger-templates.ts';

/** What a new server starts from. Its name is put above. */
export const TEMPLATES = {
  blank: '',

  http: `description: The weather now, from Open-Meteo.

connections:
  places:
    http: \${{ env.OPEN_METEO_GEOCODING_URL ?? 'https://geocoding-api.open-meteo.com' }}
  weather:
    http: \${{ env.OPEN_METEO_URL ?? 'https://api.open-meteo.com' }}

tools:
  current_temperature:
    description: The current temperature in a city.
    input:
      type: object
      properties:
        city: { type: string, description: The city's name }
      required: [city]
    steps:
      - id: found
        http:
          connection: places
          path: /v1/search
          query:
            name: \${{ args.city }}
            count: 1
      - if: \${{ !steps.found.body.results }}
        fail: There is no city named \${{ args.city }}.
      - id: now
        http:
          connection: weather
          path: /v1/forecast
          query:
            latitude: \${{ steps.found.body.results[0].latitude }}
            longitude: \${{ steps.found.body.results[0].longitude }}
            current: temperature_2m
    result: It is \${{ steps.now.body.current.temperature_2m }} °C in \${{ steps.found.body.results[0].name }}.
`,

  sql: `description: Looks into a PostgreSQL database.

connections:
  db:
    postgres: \${{ env.DATABASE_URL }}

tools:
  list_columns:
    description: The columns of one table, with their types.
    input:
      type: object
      properties:
        table: { type: string, description: The table's name }
      required: [table]
    steps:
      - id: columns
        sql:
          connection: db
          query: |
            select column_name, data_type from information_schema.columns
            where table_name = :table order by ordinal_position
          params:
            table: \${{ args.table }}
      - if: \${{ steps.columns.rows.length === 0 }}
        fail: There is no table named \${{ args.table }}.
    result:
      columns: \${{ steps.columns.rows }}
`,

  code: `description: Sums up a list of numbers.

tools:
  summarise:
    description: The total or the mean of some numbers.
    input:
      type: object
      properties:
        numbers: { type: array, items: { type: number }, minItems: 1, description: The numbers }
        measure: { type: string, enum: [total, mean], default: total, description: What to work out }
      required: [numbers]
    steps:
      - id: total
        code: |
          return args.numbers.reduce((sum: number, each: number) => sum + each, 0)
      - id: answer
        switch:
          - when: \${{ args.measure === 'mean' }}
            steps:
              - set: \${{ steps.total / args.numbers.length }}
          - else:
              - set: \${{ steps.total }}
`,

  ...TRIGGER_TEMPLATES,
};

export const TEMPLATE_NAMES = Object.keys(TEMPLATES) as (keyof typeof TEMPLATES)[];
