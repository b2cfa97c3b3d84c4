// PLACEHOLDER
import type { StepKind } from '../engine/step-kind.ts';

export const codeStep = { name: 'code' } as StepKind;
