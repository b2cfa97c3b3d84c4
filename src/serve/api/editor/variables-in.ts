/** The names that follow `env.` in a text, each once. The console imports this too. */
export const variablesIn = (text: string): string[] => [...new Set(text.match(/(?<=\benv\.)[A-Za-z_]\w*/g))];
