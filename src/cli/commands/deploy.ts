// PLACEHOLDER
import type { Command } from 'commander';

export function deployCommands(_program: Command): void {}
