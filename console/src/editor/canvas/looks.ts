import {
  BellRing,
  BetweenHorizontalStart,
  Bot,
  Box,
  Code,
  CornerDownLeft,
  Database,
  FileText,
  Gauge,
  GitFork,
  Globe,
  Hourglass,
  Layers,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquareText,
  OctagonX,
  Plug,
  Repeat,
  ScrollText,
  Sparkles,
  Split,
  SquareArrowOutUpRight,
  Variable,
  Wrench,
  Zap,
} from 'lucide-react';
import type { Tone } from '../../ui/badge.tsx';

export interface Look {
  icon: LucideIcon;
  tone: Tone;
}

const LOOKS: Record<string, [LucideIcon, Tone]> = {
  trigger: [Zap, 'accent'],
  tools: [Wrench, 'accent'],
  resources: [FileText, 'accent'],
  prompts: [MessageSquareText, 'accent'],
  service: [Plug, 'accent'],
  include: [Layers, 'accent'],
  result: [CornerDownLeft, 'neutral'],
  http: [Globe, 'info'],
  sql: [Database, 'ok'],
  code: [Code, 'neutral'],
  set: [Variable, 'neutral'],
  call: [SquareArrowOutUpRight, 'info'],
  llm: [Sparkles, 'info'],
  ask: [MessageCircleQuestion, 'info'],
  switch: [Split, 'warn'],
  each: [Repeat, 'warn'],
  parallel: [GitFork, 'warn'],
  transaction: [BetweenHorizontalStart, 'ok'],
  progress: [Gauge, 'neutral'],
  sample: [Bot, 'info'],
  log: [ScrollText, 'neutral'],
  notify: [BellRing, 'neutral'],
  wait: [Hourglass, 'neutral'],
  fail: [OctagonX, 'danger'],
};

/** A kind that is not listed gets a plain box, and works all the same. */
export function lookOf(name: string): Look {
  const [icon, tone] = LOOKS[name] ?? [Box, 'neutral'];
  return { icon, tone };
}
