// PLACEHOLDER
import type { Command } from 'commander';

export function runActions(_runs: Command): void {}
