import type { ClientName } from '../../../src/authoring/clients/client-config.ts';
import { defineMessages } from '../i18n/language.ts';

type Wording = Record<ClientName, { location: string; notes?: string[] }>;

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
        '此文件只支持 stdio 服务器，因此由 Claude 自行启动 Patchbay。如需使用公网可访问的地址，请在 Connectors 中添加。',
      ],
    },
    'claude-code': { location: '项目中的 .mcp.json，或 ~/.claude.json' },
    cursor: { location: '项目中的 .cursor/mcp.json，或 ~/.cursor/mcp.json' },
    vscode: { location: '项目中的 .vscode/mcp.json，或用户配置中的 mcp.json' },
    gemini: { location: '项目中的 .gemini/settings.json，或 ~/.gemini/settings.json' },
    codex: { location: '~/.codex/config.toml，或受信任项目中的 .codex/config.toml' },
  },
});
