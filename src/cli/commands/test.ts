// PLACEHOLDER
import type { Command } from 'commander';

export function testCommand(_program: Command): void {}
