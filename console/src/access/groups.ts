import { linesOf } from '../ui/use-form.ts';

/** Names between commas, as a Latin or a Chinese keyboard types them. */
export const groupsIn = (text: string): string[] => linesOf(text.replace(/[,，、]/g, '\n'));
