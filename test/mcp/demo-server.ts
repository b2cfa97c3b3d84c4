export const DEMO = `name: Demo
access: public
tools:
  echo:
    description: Gives its argument back.
    input:
      type: object
      properties:
        text: { type: string }
        times: { type: integer, default: 1 }
      required: [text]
    result: \${{ args.text }}
  Temperature query:
    result: { celsius: 21 }
  list:
    result: [1, 2]
  counted:
    steps:
      - progress: one
      - progress: two
    result: done
  slow:
    steps:
      - id: pause
        wait: 1m
  refuse:
    steps:
      - fail: No.
`;

export const TOOL_NAMES = ['echo', 'temperature_query', 'list', 'counted', 'slow', 'refuse'];
