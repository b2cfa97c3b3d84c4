import type { StepKind } from '../engine/step-kind.ts';
import { askStep } from './ask/ask.ts';
import { callStep } from './call/call.ts';
import { codeStep } from './code/code.ts';
import { documentStep } from './document/document.ts';
import { eachStep } from './each/each.ts';
import { emailStep } from './email/email.ts';
import { failStep } from './fail/fail.ts';
import { httpStep } from './http/http.ts';
import { llmStep } from './llm/llm.ts';
import { logStep } from './log/log.ts';
import { notifyStep } from './notify/notify.ts';
import { parallelStep } from './parallel/parallel.ts';
import { progressStep } from './progress/progress.ts';
import { queryStep } from './query/query.ts';
import { sampleStep } from './sample/sample.ts';
import { schemaStep } from './schema/schema.ts';
import { searchStep } from './search/search.ts';
import { setStep } from './set/set.ts';
import { sqlStep } from './sql/sql.ts';
import { switchStep } from './switch/switch.ts';
import { transactionStep } from './transaction/transaction.ts';
import { waitStep } from './wait/wait.ts';

/** Every step kind, in the order that the editor and the reference page show them. */
export const stepKinds: readonly StepKind[] = [
  httpStep,
  sqlStep,
  schemaStep,
  queryStep,
  emailStep,
  searchStep,
  documentStep,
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
