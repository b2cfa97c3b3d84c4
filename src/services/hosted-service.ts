// PLACEHOLDER
import type { Provider, ProviderEvents } from '../catalog/provider.ts';
import type { ServerDefinition } from '../definition/load-server.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Starts nothing until `ready` is called: `check` and drafts build providers too. */
export declare function hostedService(definition: ServerDefinition, events: ProviderEvents, runtime: Runtime): Provider;
