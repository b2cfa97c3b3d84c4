import type { ConnectionKind } from '../connection.ts';
import { MailServer } from './mail-server.ts';
import { type SmtpSettings, smtpSettings } from './settings.ts';

export const smtpKind: ConnectionKind<'smtp', SmtpSettings> = {
  key: 'smtp',
  type: 'smtp',
  summary: 'A mail server.',
  settings: smtpSettings,
  display: {
    label: 'Mail server',
    icon: 'mail',
    color: 'amber',
    labels: { smtp: 'Address', startTls: 'STARTTLS', ca: 'Certificate authority' },
    placeholders: { smtp: 'smtps://smtp.example.com:465', from: 'Reports <reports@example.com>' },
    offer: ['username', 'password', 'from'],
    zh: {
      label: '邮件服务器',
      summary: '一台 SMTP 邮件服务器。',
      fields: {
        smtp: ['地址', '`smtp://host:587`（STARTTLS）或 `smtps://host:465`。'],
        username: ['用户名', '地址中已包含时可不填。'],
        password: ['密码', '地址中已包含时可不填。'],
        from: ['发件人', '如 `报表 <reports@example.com>`，默认为用户名。'],
        startTls: ['STARTTLS', '`false` 表示明文发送。除本机地址外默认必须加密。'],
        ca: ['证书颁发机构', '要信任的私有证书：PEM 文件或 PEM 文本。'],
      },
    },
  },
  suggestedName: 'mail',
  open: (given, surroundings) => new MailServer(given, surroundings),
};
