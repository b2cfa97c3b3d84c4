// PLACEHOLDER
import type { ModelPrompt } from '../engine/run-host.ts';
import type { StepContext } from '../engine/step-context.ts';
import type { Runtime } from '../runtime/runtime.ts';

export declare function askModel(
  runtime: Runtime,
  prompt: ModelPrompt,
  context: StepContext,
): Promise<{ text: string; data: unknown }>;
