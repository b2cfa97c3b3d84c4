// PLACEHOLDER
import type { StepKind } from '../engine/step-kind.ts';

export const sqlStep = { name: 'sql' } as StepKind;
