// PLACEHOLDER
import type { StepKind } from '../engine/step-kind.ts';

export const transactionStep = { name: 'transaction' } as StepKind;
