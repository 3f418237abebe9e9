import { createContext, use } from 'react';
import type { Info, Workspace } from '#libs/api';
import type { ApiClient } from '#libs/client';
import type { Actor, Permission } from '#libs/model';

export interface Session {
  client: ApiClient;
  actor: Actor;
  info: Info;
  workspaceId: string;
  workspaces: Workspace[];
  can: (permission: Permission) => boolean;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  return use(SessionContext)!;
}
