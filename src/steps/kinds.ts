import type { StepKind } from '../engine/step-kind.ts';
import { askStep } from './ask.ts';
import { callStep } from './call.ts';
import { codeStep } from './code.ts';
import { eachStep } from './each.ts';
import { failStep } from './fail.ts';
import { httpStep } from './http.ts';
import { llmStep } from './llm.ts';
import { logStep } from './log.ts';
import { notifyStep } from './notify.ts';
import { parallelStep } from './parallel.ts';
import { progressStep } from './progress.ts';
import { sampleStep } from './sample.ts';
import { setStep } from './set.ts';
import { sqlStep } from './sql.ts';
import { switchStep } from './switch.ts';
import { transactionStep } from './transaction.ts';
import { waitStep } from './wait.ts';

/** Every step kind, in the order that the editor and the reference page show them. */
export const stepKinds: readonly StepKind[] = [
  httpStep,
  sqlStep,
  codeStep,
  setStep,
  callStep,
  llmStep,
  sampleStep,
  askStep,
  switchStep,
  eachStep,
  parallelStep,
  transactionStep,
  progressStep,
  logStep,
  notifyStep,
  waitStep,
  failStep,
];
