import type { ErrorData } from '../../../src/base/errors.ts';
import { errorInChinese, questionInChinese } from './chinese-errors.ts';
import { defineMessages, language } from './language.ts';

type Failure = Pick<ErrorData, 'code' | 'message'>;

const ENGLISH = { error: ({ message }: Failure) => message, question: (message: string) => message };
const WORDING = { en: ENGLISH, zh: { error: errorInChinese, question: questionInChinese } };

/** Puts what Patchbay said into the chosen language: the `error` of a record, step or turn, or a `question`. */
export const useServerMessages = defineMessages(WORDING);

/** The same for an error, outside a component. */
export const errorText = (error: Failure): string => WORDING[language.get()].error(error);
