#!/usr/bin/env node
import { Command } from 'commander';
import { PatchbayError } from '../base/errors.ts';
import { VERSION } from '../base/version.ts';
import { isDiskFull, storeError } from '../store/store-error.ts';
import { commands } from './commands/all.ts';

const program = new Command('patchbay')
  .description('Turns databases, APIs and other MCP servers into MCP servers, and records every call.')
  .version(VERSION)
  .showHelpAfterError('Add --help to see how the command is used.')
  .addHelpText('after', '\nStart with:\n  patchbay init\n  patchbay serve');
for (const register of commands) register(program);

// A reader such as `head` may stop early; that is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (thrown) {
  const error = isDiskFull(thrown) ? storeError(thrown, 'write') : thrown;
  const isSystemError = error instanceof Error && 'syscall' in error;
  console.error(error instanceof PatchbayError || isSystemError ? (error as Error).message : error);
  process.exitCode = 1;
}
