import type { Actor, AuditEvent, Role } from '#libs/model';
import type { PublicProfile } from '#libs/vendors';
import type { AuditQuery, NewToken, NewWorkspace } from '../documents/access.js';
import { type InWorkspace, type Page, type RoutesOf, WORKSPACE } from './route.js';

export interface Info {
  /** Null while a gateway that uses a relay has yet to register there. */
  gateway_url: string | null;
  runs_url: string;
  /** `HOOKWELL_API_URL`, where browsers reach the console. Null where that is the API's own listener. */
  console_url: string | null;
  /** The KEK's public half, as PEM. */
  kek_public_key: string;
}

export interface Workspace {
  workspace_id: string;
  created_at: string;
}

export interface Token {
  token_id: string;
  /** A name that the workspace has already gets a number, as in `ci (2)`. */
  name: string;
  role: Role;
  created_at: string;
  /** Null if it never expires. */
  expires_at: string | null;
  /** The email of the person who made it, or the token that made it. It is revoked when they stop being an admin. */
  made_by: string | null;
}

export interface AccessOperations {
  readInfo: { answer: Info };
  readOpenApi: { answer: Record<string, unknown> };
  readFileSchema: { answer: Record<string, unknown> };
  listProfiles: { answer: { profiles: PublicProfile[] } };
  /** Each `role` is the caller's in that workspace. */
  listWorkspaces: { answer: { workspaces: (Workspace & { role: Role })[]; actor: Actor } };
  createWorkspace: { body: NewWorkspace; answer: Workspace };
  deleteWorkspace: { params: InWorkspace; answer: { workspace_id: string } };
  listTokens: { params: InWorkspace; answer: { tokens: Token[] } };
  createToken: { params: InWorkspace; body: NewToken; answer: Token & { token: string } };
  deleteToken: { params: InWorkspace & { token_id: string }; answer: { tokens: Token[] } };
  listAuditEvents: { params: InWorkspace; query: AuditQuery; answer: Page & { audit_events: AuditEvent[] } };
}

export const accessRoutes = {
  readInfo: {
    method: 'GET',
    path: '/api/v1/info',
    access: 'token',
    summary: "Read the installation's addresses and public key",
  },
  readOpenApi: { method: 'GET', path: '/api/v1/openapi.json', access: 'public', summary: 'Read this document' },
  readFileSchema: {
    method: 'GET',
    path: '/api/v1/workspace.schema.json',
    access: 'public',
    summary: 'Read the JSON Schema of the file that "hookwell apply" reads',
  },
  listProfiles: { method: 'GET', path: '/api/v1/profiles', access: 'token', summary: 'List the signature profiles' },
  listWorkspaces: {
    method: 'GET',
    path: '/api/v1/workspaces',
    access: 'token',
    summary: 'List the workspaces that the token reaches, and say whose it is',
  },
  createWorkspace: {
    idempotent: true,
    method: 'POST',
    path: '/api/v1/workspaces',
    access: 'workspace.create',
    status: 201,
    summary: 'Make a workspace',
  },
  deleteWorkspace: {
    method: 'DELETE',
    path: WORKSPACE,
    access: 'workspace.delete',
    summary: 'Delete a workspace with all that is in it, and erase its bodies',
  },
  listTokens: { method: 'GET', path: `${WORKSPACE}/tokens`, access: 'token.manage', summary: 'List tokens' },
  createToken: {
    idempotent: true,
    method: 'POST',
    path: `${WORKSPACE}/tokens`,
    access: 'token.manage',
    status: 201,
    summary: 'Make a token, which is shown once',
  },
  deleteToken: {
    method: 'DELETE',
    path: `${WORKSPACE}/tokens/:token_id`,
    access: 'token.manage',
    summary: 'Revoke a token',
  },
  listAuditEvents: {
    method: 'GET',
    path: `${WORKSPACE}/audit-events`,
    access: 'workspace.read',
    summary: 'List who changed, retried, read or erased what, newest first',
  },
} as const satisfies RoutesOf<AccessOperations>;
