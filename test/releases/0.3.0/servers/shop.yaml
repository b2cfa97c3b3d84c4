tools:
  greet:
    input: { type: object, properties: { who: { type: string } }, required: [who] }
    steps:
      - id: name
        set: ${{ args.who }}
    result: Hello, ${{ steps.name }}
  relay:
    steps:
      - call: { tool: shop/greet, args: { who: relay } }
  refund:
    steps:
      - id: amount
        set: 42
      - ask: { message: Refund it? }
    result: Refunded ${{ steps.amount }}
  complain:
    steps:
      - fail: ${{ 'No. '.repeat(1500) }}
  stock:
    steps:
      - id: items
        set: "${{ Array.from({ length: 80 }, (_, id) => ({ id, name: '茶 ' + id })) }}"
    result:
      items: ${{ steps.items }}
triggers:
  pushed:
    webhook: true
    tool: greet
    args: { who: "${{ event.body.who }}" }
