import type { Command } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

interface ChatOptions extends WorkspaceOptions {
  as?: string;
  conversation?: string;
}

export function chatCommand(program: Command): void {
  reportCommand(program, 'chat', 'talk to the model, which calls your tools')
    .argument('[message...]', 'one message to answer; without it, the chat is interactive')
    .option('--conversation <id>', 'go on with an earlier conversation')
    .option('--as <email>', 'the caller that steps see')
    .action((words: string[], options: ChatOptions) =>
      withRuntime(options, async (runtime) => {
        const { Chat } = await import('../../serve/chat/chat.ts');
        const { TerminalChat } = await import('../terminal-chat.ts');
        const terminal = new TerminalChat(Chat.of(runtime), localIdentity(options.as), options);
        await terminal.run(words.length > 0 ? words.join(' ') : undefined);
      }),
    );
}
