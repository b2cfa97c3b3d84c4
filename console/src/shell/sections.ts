import {
  Activity,
  Blocks,
  CircleUser,
  Inbox,
  KeyRound,
  Lightbulb,
  Link2,
  type LucideIcon,
  MessagesSquare,
  ScrollText,
  Users,
  Workflow,
} from 'lucide-react';
import type { ComponentType } from 'react';
import type { Role } from '../../../src/access/identity.ts';
import { useApprovalCount } from '../approvals/use-approvals.ts';
import type { useMessages } from './messages.ts';

type LoadView = () => Promise<{ default: ComponentType }>;

export interface Section {
  name: keyof ReturnType<typeof useMessages>['sections'];
  icon: LucideIcon;
  /** The least role that sees it. */
  role: Role;
  /** Addresses of its views that any signed-in person may open, to see what is their own. */
  openViews?: string[];
  /** It belongs to the lower group of the sidebar, which on a phone is in the account's menu. */
  isMinor?: boolean;
  /** How many things there wait for someone. */
  useCount?(): number | undefined;
  /** Its views by address. The sidebar leads to the first. */
  views: Record<string, LoadView>;
}

export const SECTIONS: Section[] = [
  {
    name: 'workflows',
    icon: Workflow,
    role: 'viewer',
    views: {
      '/': () => import('../servers/servers-page.tsx'),
      '/servers/:id': () => import('../editor/editor-page.tsx'),
    },
  },
  {
    name: 'executions',
    icon: Activity,
    role: 'viewer',
    openViews: ['/runs/:id'],
    views: { '/runs': () => import('../runs/runs-page.tsx'), '/runs/:id': () => import('../runs/run-page.tsx') },
  },
  {
    name: 'insights',
    icon: Lightbulb,
    role: 'viewer',
    views: { '/insights': () => import('../insights/insights-page.tsx') },
  },
  {
    name: 'services',
    icon: Blocks,
    role: 'viewer',
    views: {
      '/services': () => import('../services/services-page.tsx'),
      '/services/:id': () => import('../services/service-page.tsx'),
    },
  },
  {
    name: 'approvals',
    icon: Inbox,
    role: 'caller',
    useCount: useApprovalCount,
    views: { '/approvals': () => import('../approvals/approvals-page.tsx') },
  },
  {
    name: 'chat',
    icon: MessagesSquare,
    role: 'caller',
    views: { '/chat/:id?': () => import('../chat/chat-page.tsx') },
  },
  {
    name: 'keys',
    isMinor: true,
    icon: KeyRound,
    role: 'admin',
    views: { '/keys': () => import('../keys/keys-page.tsx') },
  },
  {
    name: 'accounts',
    isMinor: true,
    icon: Users,
    role: 'admin',
    views: { '/accounts': () => import('../access/accounts-page.tsx') },
  },
  {
    name: 'credentials',
    isMinor: true,
    icon: Link2,
    role: 'admin',
    views: { '/credentials': () => import('../credentials/connected-page.tsx') },
  },
  {
    name: 'audit',
    isMinor: true,
    icon: ScrollText,
    role: 'admin',
    views: { '/audit': () => import('../access/audit-page.tsx') },
  },
  {
    name: 'profile',
    isMinor: true,
    icon: CircleUser,
    role: 'caller',
    views: { '/profile': () => import('../access/profile-page.tsx') },
  },
];

export const homeOf = (section: Section): string => Object.keys(section.views)[0]?.replace(/\/:\w+\?$/, '') ?? '/';
