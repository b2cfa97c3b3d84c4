// PLACEHOLDER
import type { Command } from 'commander';

export function usersCommand(_program: Command): void {}
