export type { Caller } from './base/caller.ts';
export type { ErrorCode } from './base/errors.ts';
export type { Answer } from './calls/durable/types.ts';
export {
  content,
  defineServer,
  type PromptOptions,
  type ResourceOptions,
  type ServerOptions,
  type ToolOptions,
} from './catalog/handlers/define-server.ts';
export type { HandlerContext } from './catalog/handlers/handler-context.ts';
export { type CallOptions, createPatchbay, type Patchbay, type PatchbayOptions } from './library/create-patchbay.ts';
export type { RunRecord, RunSummary, StepRecord } from './store/run-record.ts';
export type { Plugin, PluginConnection, PluginStep, PluginStepContext } from './workflow/plugins/define.ts';
export * from './workflow/plugins/public.ts';
