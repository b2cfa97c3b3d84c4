import type { ClientName } from '../../../src/authoring/clients/client-config.ts';
import { defineMessages } from '../i18n/language.ts';

type Wording = Record<ClientName | 'connector', { location: string; notes?: string[] }>;

/** Replaces the English that comes with a client's config, which the command line prints too. */
export const useClientWording = defineMessages<Wording | undefined>({
  en: undefined,
  zh: {
    cline: { location: 'MCP Servers → Configure，或 ~/.cline/data/settings/cline_mcp_settings.json' },
    'cherry-studio': { location: '设置 → MCP 服务器 → 从 JSON 导入' },
    'claude-desktop': {
      location:
        'macOS：~/Library/Application Support/Claude/claude_desktop_config.json；Windows：%APPDATA%\\Claude\\claude_desktop_config.json',
      notes: [
        '此文件只支持 stdio 服务器，因此由 Claude 自行启动 Patchbay。设置 PATCHBAY_PUBLIC_URL 后，会改为远程连接。',
      ],
    },
    connector: {
      location: 'Settings → Connectors → Add custom connector',
      notes: ['Claude 从公网访问此地址；私有服务器会要求你登录 Patchbay。在内网中，请改用密钥。'],
    },
    'claude-code': { location: '项目中的 .mcp.json，或 ~/.claude.json' },
    cursor: { location: '项目中的 .cursor/mcp.json，或 ~/.cursor/mcp.json' },
    vscode: { location: '项目中的 .vscode/mcp.json，或用户配置中的 mcp.json' },
    gemini: { location: '项目中的 .gemini/settings.json，或 ~/.gemini/settings.json' },
    codex: { location: '~/.codex/config.toml，或受信任项目中的 .codex/config.toml' },
  },
});
