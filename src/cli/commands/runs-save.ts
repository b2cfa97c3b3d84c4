// PLACEHOLDER
import type { Command } from 'commander';

export function saveRunCommand(_runs: Command): void {}
