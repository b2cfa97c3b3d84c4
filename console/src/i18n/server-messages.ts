import type { ErrorData } from '../../../src/base/errors.ts';
import { errorInChinese, inChinese, questionInChinese } from './chinese-errors.ts';
import { defineMessages, language } from './language.ts';

type Failure = Pick<ErrorData, 'code' | 'message'>;

const unchanged = (text: string) => text;
const ENGLISH = { error: ({ message }: Failure) => message, question: unchanged, text: unchanged };
const WORDING = { en: ENGLISH, zh: { error: errorInChinese, question: questionInChinese, text: inChinese } };

/** Puts what Patchbay said into the chosen language: the `error` of a record, step or turn, a `question`, or other `text`. */
export const useServerMessages = defineMessages(WORDING);

/** The same for an error, outside a component. */
export const errorText = (error: Failure): string => WORDING[language.get()].error(error);
