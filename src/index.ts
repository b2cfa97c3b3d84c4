export type { Caller } from './base/caller.ts';
export { type ErrorCode, PatchbayError } from './base/errors.ts';
export type { Answer } from './durable/types.ts';
export { type CallOptions, createPatchbay, type Patchbay, type PatchbayOptions } from './library/create-patchbay.ts';
export {
  content,
  defineServer,
  type PromptOptions,
  type ResourceOptions,
  type ServerOptions,
  type ToolOptions,
} from './library/define-server.ts';
export type { HandlerContext } from './library/handler-context.ts';
export type { RunRecord, RunSummary, StepRecord } from './store/run-record.ts';
