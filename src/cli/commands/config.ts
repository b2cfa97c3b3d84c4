import { type Command, Option } from 'commander';
import { CLIENT_NAMES, type ClientName, clientConfig } from '../../authoring/clients/client-config.ts';
import { stdioCommand } from '../../authoring/clients/stdio-command.ts';
import { serverUrl } from '../../runtime/server-status.ts';
import { printJson } from '../output.ts';
import { namedServer } from '../server-argument.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';
import { parsePort } from './serve.ts';

interface ConfigOptions extends WorkspaceOptions {
  client: ClientName;
  key?: string;
  port?: number;
  stdio?: boolean;
}

export function configCommand(program: Command): void {
  reportCommand(program, 'config <id>', 'print the snippet that adds a server to a client')
    .addOption(new Option('--client <name>', 'the client').choices(CLIENT_NAMES).makeOptionMandatory())
    .option('--key <key>', 'the key to put in the snippet, for a private server')
    .option('--port <number>', 'the port that serve uses (default: as it runs now, or 3000)', parsePort)
    .option('--stdio', 'have the client start the server itself')
    .action((id: string, options: ConfigOptions) =>
      withRuntime(options, (runtime) => {
        const config = clientConfig(options.client, {
          id,
          url: serverUrl(options.port === undefined ? runtime.baseUrl : `http://localhost:${options.port}`, id),
          key: options.key,
          isPrivate: namedServer(runtime, id).access !== 'public',
          stdio: stdioCommand(id, runtime.workspace.dir),
          transport: options.stdio ? 'stdio' : 'http',
        });
        if (options.json) return printJson(config);
        // Only the snippet goes to standard output, so that it can be piped.
        console.log(config.snippet);
        const ways = [config.command && `Or run: ${config.command}`, config.link && `Or open: ${config.link}`];
        console.error(
          ['', `${config.title}: ${config.location}`, ...ways, ...config.notes]
            .filter((line) => line !== undefined)
            .join('\n'),
        );
      }),
    );
}
