import {
  BellRing,
  BetweenHorizontalStart,
  BookOpen,
  Bot,
  Box,
  Calendar,
  Clock,
  Cloud,
  Code,
  CornerDownLeft,
  Database,
  FileText,
  Folder,
  Gauge,
  GitFork,
  Globe,
  Hourglass,
  Layers,
  type LucideIcon,
  Mail,
  MessageCircleQuestion,
  MessageSquareText,
  OctagonX,
  Plug,
  Repeat,
  ScrollText,
  Search,
  Sparkles,
  Split,
  SquareArrowOutUpRight,
  Table,
  Variable,
  Webhook,
  Wrench,
  Zap,
} from 'lucide-react';
import type { Color, Display, Icon } from '../../../../src/workflow/display.ts';
import type { Tone } from '../../ui/badge.tsx';

export interface Look {
  icon: LucideIcon;
  tone: Tone;
}

/** The nodes that are neither steps nor connections. */
export const NODE_LOOKS = {
  trigger: { icon: Zap, tone: 'accent' },
  schedule: { icon: Clock, tone: 'accent' },
  webhook: { icon: Webhook, tone: 'accent' },
  on: { icon: BellRing, tone: 'accent' },
  tools: { icon: Wrench, tone: 'accent' },
  resources: { icon: FileText, tone: 'accent' },
  prompts: { icon: MessageSquareText, tone: 'accent' },
  service: { icon: Plug, tone: 'accent' },
  include: { icon: Layers, tone: 'accent' },
  result: { icon: CornerDownLeft, tone: 'neutral' },
} satisfies Record<string, Look>;

const ICONS: Record<Icon, LucideIcon> = {
  'bell-ring': BellRing,
  'between-horizontal-start': BetweenHorizontalStart,
  'book-open': BookOpen,
  bot: Bot,
  box: Box,
  calendar: Calendar,
  cloud: Cloud,
  code: Code,
  database: Database,
  'file-text': FileText,
  folder: Folder,
  gauge: Gauge,
  'git-fork': GitFork,
  globe: Globe,
  hourglass: Hourglass,
  mail: Mail,
  'message-circle-question': MessageCircleQuestion,
  'octagon-x': OctagonX,
  repeat: Repeat,
  'scroll-text': ScrollText,
  search: Search,
  sparkles: Sparkles,
  split: Split,
  'square-arrow-out-up-right': SquareArrowOutUpRight,
  table: Table,
  variable: Variable,
};

const TONES: Record<Color, Tone> = { gray: 'neutral', blue: 'info', green: 'ok', amber: 'warn', red: 'danger' };

/** A plug-in in plain JavaScript may name an icon or a color that does not exist. */
export const lookOf = ({ icon = 'box', color = 'gray' }: Display = {}): Look => ({
  icon: ICONS[icon] ?? Box,
  tone: TONES[color] ?? 'neutral',
});
