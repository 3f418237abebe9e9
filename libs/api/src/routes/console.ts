import type { SignIn } from '../documents/console.js';
import type { RoutesOf } from './route.js';

/** The first part of each page's path. The control plane serves the console there, and at its root. */
export const CONSOLE_SECTIONS = ['sources', 'routines', 'receipts', 'refusals', 'members', 'tokens', 'audit'] as const;

export interface SignInCode {
  /** Stands for the caller's token, once. */
  code: string;
  expires_at: string;
}

/** Why a sign-in by OpenID Connect gave no session. The console gets it in its fragment, as `#problem=`. */
export type SignInProblem = 'denied' | 'not_member' | 'provider' | 'stale' | 'unavailable' | 'unverified';

export interface OidcLoginQuery {
  /** The console's page to go on to, as a path. Anything else is ignored. */
  return_to?: string;
  /** `true` ends on a page that shows a code for `hookwell login`. */
  cli?: string;
}

export interface ConsoleOperations {
  createSignInCode: { answer: SignInCode };
  signIn: { body: SignIn; answer: { token: string } };
  /** `oidc_login_url` is null unless sign-in by OpenID Connect is set up. */
  readSignIn: { answer: { oidc_login_url: string | null } };
  startOidcLogin: { query: OidcLoginQuery; answer: unknown };
  finishOidcLogin: { answer: unknown };
  /** `ended` is false for a token, which only revoking ends. */
  endSession: { answer: { ended: boolean } };
}

export const consoleRoutes = {
  createSignInCode: {
    method: 'POST',
    path: '/api/v1/sign-in-codes',
    access: 'token',
    status: 201,
    summary: "Make a code that signs a browser in with the caller's token, in place of that token's earlier code",
  },
  signIn: { method: 'POST', path: '/api/v1/sign-in', access: 'public', summary: 'Use up a code, and get its token' },
  readSignIn: { method: 'GET', path: '/api/v1/sign-in', access: 'public', summary: 'Say where people can sign in' },
  startOidcLogin: {
    method: 'GET',
    path: '/api/v1/oidc/login',
    access: 'public',
    status: 302,
    summary: 'Send a browser to the identity provider',
  },
  finishOidcLogin: {
    method: 'GET',
    path: '/api/v1/oidc/callback',
    access: 'public',
    status: 302,
    summary: 'Take a browser back from the identity provider, and send it to the console with a sign-in code',
  },
  endSession: { method: 'DELETE', path: '/api/v1/session', access: 'token', summary: "End the caller's session" },
} as const satisfies RoutesOf<ConsoleOperations>;

/** A page of the console, such as `/routines/{routine_id}` or `/receipts/{receipt_id}`. */
export function consoleUrl(apiUrl: string, workspaceId: string, path: string): string {
  return `${apiUrl}${path}?workspace=${workspaceId}`;
}

/** The code is in the fragment, which a browser sends to no server and puts in no referrer. */
export function signInUrl(apiUrl: string, workspaceId: string, { code }: SignInCode): string {
  return `${consoleUrl(apiUrl, workspaceId, '/')}#code=${code}`;
}
