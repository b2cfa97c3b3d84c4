# A folder of documents. Add a Markdown, PDF or Office file to handbook/, and it can be found within seconds.
name: Handbook
description: A short staff handbook, in English and Chinese.
instructions: Search before you answer, and cite the path and the page or heading of each passage that you use.
access: public # A demonstration. Without this line, callers need a key.

connections:
  docs:
    documents: ./handbook

tools:
  search_documents:
    description: Finds passages in the staff handbook, best first. Give a question, keywords or a code, in English or Chinese.
    input:
      type: object
      properties:
        query: { type: string }
        folder: { type: string }
        limit: { type: integer, minimum: 1, maximum: 50, default: 5 }
      required: [query]
    steps:
      - search:
          connection: docs
          query: ${{ args.query }}
          folder: ${{ args.folder }}
          limit: ${{ args.limit }}

  read_document:
    description: Reads a document of the handbook, or one page or heading of it.
    input:
      type: object
      properties:
        path: { type: string }
        page: { type: integer, minimum: 1 }
        heading: { type: string }
        offset: { type: integer, minimum: 0 }
      required: [path]
    steps:
      - document:
          connection: docs
          path: ${{ args.path }}
          page: ${{ args.page }}
          heading: ${{ args.heading }}
          offset: ${{ args.offset }}

  list_documents:
    description: Lists the handbook's documents, with their titles and dates.
    input:
      type: object
      properties:
        folder: { type: string }
        offset: { type: integer, minimum: 0 }
    steps:
      - document:
          connection: docs
          folder: ${{ args.folder }}
          offset: ${{ args.offset }}
