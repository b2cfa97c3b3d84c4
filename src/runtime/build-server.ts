import { LiveServer } from '../catalog/live-server.ts';
import { workflowProvider } from '../catalog/workflow-provider.ts';
import { embedderOf } from '../models/embeddings.ts';
import { loadServer } from '../workflow/definition/load-server.ts';
import type { Problem } from '../workflow/definition/problems.ts';
import type { Runtime } from './runtime.ts';

export interface Built {
  /** `undefined` when the file has an error. */
  server: LiveServer | undefined;
  problems: Problem[];
}

/** Makes a server from a file's text. It is not published, and has opened and started nothing. */
export async function buildServer(runtime: Runtime, id: string, source: string): Promise<Built> {
  const { workspace, env, limits, secrets, catalog, plugins } = runtime;
  const embedder = () => embedderOf(runtime.settings.embeddings, runtime);
  const surroundings = { workspaceDir: workspace.dir, env, limits, secrets, embedder, kinds: plugins.kinds };
  const { definition, problems } = await loadServer(id, source, surroundings);
  if (!definition) return { server: undefined, problems: problems.map((one) => withPluginHint(one, plugins.problems)) };
  try {
    const providers = [await workflowProvider(definition, workspace.dir)];
    if (definition.settings.service?.personal) {
      const { PersonalService } = await import('../services/personal/personal-service.ts');
      providers.push(new PersonalService(definition, catalog.eventsFor(id), runtime));
    } else if (definition.service) {
      const { hostedService } = await import('../services/hosted-service.ts');
      providers.push(hostedService(definition, catalog.eventsFor(id), runtime));
    }
    return { server: new LiveServer({ id, settings: definition.settings, providers, definition }), problems };
  } catch (error) {
    definition.file.reportThrown([], error);
    return { server: undefined, problems: definition.file.problems };
  }
}

/** A plug-in that does not load cannot say which kinds it would have added. */
function withPluginHint(problem: Problem, [failed]: Problem[]): Problem {
  if (!failed || !/^Unknown key|does not say its kind/.test(problem.message)) return problem;
  const hint = `Or it is a plug-in's: see ${failed.file}:${failed.line}. ${failed.message}`;
  return { ...problem, remedy: `${problem.remedy} ${hint}`.trim() };
}
