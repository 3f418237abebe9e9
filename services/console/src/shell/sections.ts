import { Activity, History, Inbox, KeyRound, type LucideIcon, Plug, ShieldX, Users, Workflow } from 'lucide-react';
import type { CONSOLE_SECTIONS } from '#libs/api';
import type { Permission } from '#libs/model';

export interface Section {
  path: '/' | `/${(typeof CONSOLE_SECTIONS)[number]}`;
  title: string;
  icon: LucideIcon;
  /** Pressed after "g". */
  key: string;
  needs: Permission;
}

export const SECTIONS: Section[] = [
  { path: '/', title: 'Overview', icon: Activity, key: 'o', needs: 'workspace.read' },
  { path: '/sources', title: 'Sources', icon: Plug, key: 's', needs: 'workspace.read' },
  { path: '/routines', title: 'Routines', icon: Workflow, key: 'u', needs: 'workspace.read' },
  { path: '/receipts', title: 'Receipts', icon: Inbox, key: 'r', needs: 'workspace.read' },
  { path: '/refusals', title: 'Refusals', icon: ShieldX, key: 'f', needs: 'workspace.read' },
  { path: '/members', title: 'Members', icon: Users, key: 'm', needs: 'token.manage' },
  { path: '/tokens', title: 'Tokens', icon: KeyRound, key: 't', needs: 'token.manage' },
  { path: '/audit', title: 'Audit trail', icon: History, key: 'a', needs: 'workspace.read' },
];
