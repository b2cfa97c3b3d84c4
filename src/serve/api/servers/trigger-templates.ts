const report = `description: Mails the largest tables of a PostgreSQL database each weekday morning.

connections:
  db:
    postgres: \${{ env.DATABASE_URL }}
  mail:
    smtp: \${{ env.SMTP_URL }}
    from: \${{ env.MAIL_FROM }}

tools:
  daily_report:
    description: Mails the daily report.
    steps:
      - id: tables
        sql:
          connection: db
          query: select relname as name, n_live_tup as count from pg_stat_user_tables order by count desc limit 20
      - email:
          connection: mail
          to: team@example.com
          subject: Daily report
          text: |
            Rows in the largest tables:

            \${{ steps.tables.rows.map((row) => row.name + ': ' + row.count).join('\\n') }}

triggers:
  morning:
    schedule: "0 7 * * 1-5"
    timezone: UTC
    tool: daily_report
`;

const EVENTS = { failing: 'tool.failing', recovered: 'tool.recovered', down: 'service.down', asked: 'question.asked' };

/** `steps` go on from the key `json` of the request. */
const alert = (
  product: string,
  steps: string,
): string => `description: Posts to ${product} when a tool keeps failing, a service is down or an approval waits.

connections:
  chat:
    http: \${{ env.${product.toUpperCase()}_WEBHOOK_URL }}

tools:
  post_to_chat:
    description: Posts a message to the team's chat.
    input:
      type: object
      properties:
        text: { type: string, description: The message }
      required: [text]
    steps:
      - id: posted
        http:
          connection: chat
          method: POST
          json:
${steps}
    result: Posted.

triggers:
${Object.entries(EVENTS)
  .map(
    ([name, event]) => `  ${name}:
    on: ${event}
    servers: ["*"]
    tool: post_to_chat
    args:
      text: \${{ event.summary }}
`,
  )
  .join('')}`;

/** Templates whose tools are started by triggers. */
export const TRIGGER_TEMPLATES = {
  report,
  slack: alert(
    'Slack',
    `            # Escaped, so that an error's text cannot mention the whole channel.
            text: \${{ args.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;') }}`,
  ),
  feishu: alert(
    'Feishu',
    `            msg_type: text
            content:
              # Without its tags, an error's text cannot mention the whole group.
              text: \${{ args.text.replaceAll('<', '‹') }}
      # A refusal comes with the status 200 too.
      - if: \${{ steps.posted.body.code }}
        fail: "Feishu refused the message: \${{ steps.posted.body.msg }}"`,
  ),
  dingtalk: alert(
    'DingTalk',
    `            msgtype: text
            text:
              # The robot's keyword, if it has one, must be in the message.
              content: "Patchbay: \${{ args.text }}"
      # A refusal comes with the status 200 too.
      - if: \${{ steps.posted.body.errcode }}
        fail: "DingTalk refused the message: \${{ steps.posted.body.errmsg }}"`,
  ),
};
