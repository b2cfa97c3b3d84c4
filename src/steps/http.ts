// PLACEHOLDER
import type { StepKind } from '../engine/step-kind.ts';

export const httpStep = { name: 'http' } as StepKind;
