import type { Command } from 'commander';
import { callCommand } from './call.ts';
import { chatCommand } from './chat.ts';
import { checkCommand } from './check.ts';
import { configCommand } from './config.ts';
import { credentialsCommand } from './credentials.ts';
import { deployCommands } from './deploy.ts';
import { importCommand } from './import.ts';
import { initCommand } from './init.ts';
import { insightsCommand } from './insights.ts';
import { keysCommand } from './keys.ts';
import { newCommand } from './new.ts';
import { runsCommand } from './runs.ts';
import { secretCommand } from './secret.ts';
import { serveCommand } from './serve.ts';
import { statusCommand } from './status.ts';
import { stdioCommand } from './stdio.ts';
import { testCommand } from './test.ts';
import { toolsCommand } from './tools.ts';
import { triggersCommand } from './triggers.ts';
import { usersCommand } from './users.ts';

/** In the order that --help shows them. */
export const commands: readonly ((program: Command) => void)[] = [
  initCommand,
  serveCommand,
  stdioCommand,
  callCommand,
  toolsCommand,
  chatCommand,
  runsCommand,
  insightsCommand,
  triggersCommand,
  statusCommand,
  keysCommand,
  usersCommand,
  credentialsCommand,
  secretCommand,
  configCommand,
  checkCommand,
  testCommand,
  importCommand,
  newCommand,
  deployCommands,
];
