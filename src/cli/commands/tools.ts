import type { Command } from 'commander';
import { printable, printJson } from '../output.ts';
import { namedServer } from '../server-argument.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

export function toolsCommand(program: Command): void {
  reportCommand(program, 'tools [id]', 'print what a model sees of a server, or of /mcp, and its cost in tokens')
    .option('--search <query>', 'print what search_tools gives for this query instead')
    .action((id: string | undefined, options: WorkspaceOptions & { search?: string }) =>
      withRuntime(options, async (runtime) => {
        const { listingView, searchView } = await import('../../authoring/review/model-view.ts');
        if (id !== undefined) namedServer(runtime, id);
        if (options.search !== undefined) {
          const view = await searchView(runtime, id, options.search);
          return options.json ? printJson(view) : console.log(printable(`${view.text}\n\n${about(view.tokens)}.`));
        }
        const view = await listingView(runtime, id);
        if (options.json) return printJson(view);
        const { instructions, tools, unlisted, unavailable, tokens } = view;
        const blocks = tools.map(({ name, description, inputSchema, annotations, tokens }) =>
          [
            `${name}  (${annotations?.readOnlyHint ? 'read-only, ' : ''}${tokens} tokens)`,
            description?.trim().replace(/^/gm, '  '),
            `  ${JSON.stringify(inputSchema)}`,
          ]
            .filter(Boolean)
            .join('\n'),
        );
        const summary = [
          `${tools.length} ${tools.length === 1 ? 'tool' : 'tools'}. ${about(tokens)} in every request.`,
          unlisted > 0 && `${unlisted} more are found by searching; try --search "<query>".`,
          ...unavailable.map((server) => `The service of "${server}" is not running, so its tools are missing.`),
        ];
        const all = [instructions && `Instructions: ${instructions}`, ...blocks, summary.filter(Boolean).join('\n')];
        console.log(printable(all.filter(Boolean).join('\n\n')));
      }),
    );
}

const about = (tokens: number): string => `About ${tokens.toLocaleString('en')} tokens`;
