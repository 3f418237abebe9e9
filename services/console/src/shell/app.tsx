import { useQuery, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo } from 'react';
import { useSearchParams } from 'wouter';
import { DEFAULT_WORKSPACE_ID, type Permission, permits } from '#libs/model';
import { clientFor } from '../session/client.js';
import { leave } from '../session/link.js';
import { SessionContext } from '../session/session.js';
import { SignIn } from '../session/sign-in.js';
import { useToken } from '../session/token.js';
import { Loading } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { sentenceOf } from '../ui/problems.js';
import { Brand } from './brand.js';
import { Layout } from './layout.js';

function Gate({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="gate">
      <Brand />
      <div className="card stack">
        <h1>The console cannot open</h1>
        <Notice tone="warn">{children}</Notice>
        <div className="row">
          <a className="button" href="/">
            Go to the start
          </a>
          <button onClick={() => void leave()}>Sign out</button>
        </div>
      </div>
    </main>
  );
}

function SignedIn({ token }: { token: string }): ReactNode {
  const [params, setParams] = useSearchParams();
  const { data, error } = useQuery({
    queryKey: ['session', token],
    queryFn: async () => {
      const client = clientFor(token);
      const [who, info] = await Promise.all([client.call('listWorkspaces', {}), client.call('readInfo', {})]);
      return { ...who, info };
    },
    refetchInterval: ({ state }) => state.status === 'error' && 2000,
  });
  const ids = data?.workspaces.map((workspace) => workspace.workspace_id) ?? [];
  const asked = params.get('workspace');
  const workspaceId = asked ?? (ids.includes(DEFAULT_WORKSPACE_ID) ? DEFAULT_WORKSPACE_ID : ids[0]);
  const client = useMemo(() => clientFor(token, workspaceId), [token, workspaceId]);

  // Every address names its workspace, so that it means the same to whoever is sent it.
  useEffect(() => {
    if (!asked && workspaceId) setParams({ ...Object.fromEntries(params), workspace: workspaceId }, { replace: true });
  }, [asked, workspaceId, params, setParams]);

  if (!data) return error ? <Gate>{sentenceOf(error)}</Gate> : <Loading />;
  // A person can have another role in each workspace.
  const { role } = data.workspaces.find(({ workspace_id }) => workspace_id === workspaceId) ?? data.actor;
  const can = (permission: Permission): boolean => permits(role, permission);
  if (!can('workspace.read'))
    return <Gate>A worker's token only claims runs. The console needs at least a viewer's.</Gate>;
  if (!workspaceId || !ids.includes(workspaceId))
    return <Gate>{data.actor.email ?? 'This token'} does not reach the workspace in the address.</Gate>;
  return (
    <SessionContext value={{ ...data, actor: { ...data.actor, role }, client, workspaceId, can }}>
      <Layout key={workspaceId} />
    </SessionContext>
  );
}

export function App(): ReactNode {
  const token = useToken();
  const cache = useQueryClient();
  useEffect(() => {
    // Not the sign-in page's own query, which has just started.
    if (!token) cache.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'sign-in' });
  }, [token, cache]);
  return token ? <SignedIn key={token} token={token} /> : <SignIn />;
}
