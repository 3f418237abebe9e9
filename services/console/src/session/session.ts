import { createContext, use } from 'react';
import { type Info, type OperationName, ROUTES, type Workspace } from '#libs/api';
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

/** Says whether the role may call an operation, by the route table that the server goes by. */
export function useMayCall(): (name: OperationName) => boolean {
  const { can } = useSession();
  return (name) =>
    [ROUTES[name].access].flat().some((access) => access === 'public' || access === 'token' || can(access));
}
