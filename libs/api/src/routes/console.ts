import type { SignIn } from '../documents/console.js';
import type { RoutesOf } from './route.js';

/** The first part of each page's path. The control plane serves the console there, and at its root. */
export const CONSOLE_SECTIONS = ['sources', 'routines', 'receipts', 'refusals', 'tokens', 'audit'] as const;

export interface SignInCode {
  /** Stands for the caller's token, once. */
  code: string;
  expires_at: string;
}

export interface ConsoleOperations {
  createSignInCode: { answer: SignInCode };
  signIn: { body: SignIn; answer: { token: string } };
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
} as const satisfies RoutesOf<ConsoleOperations>;

/** A page of the console, such as `/routines/{routine_id}` or `/receipts/{receipt_id}`. */
export function consoleUrl(apiUrl: string, workspaceId: string, path: string): string {
  return `${apiUrl}${path}?workspace=${workspaceId}`;
}

/** The code is in the fragment, which a browser sends to no server and puts in no referrer. */
export function signInUrl(apiUrl: string, workspaceId: string, { code }: SignInCode): string {
  return `${consoleUrl(apiUrl, workspaceId, '/')}#code=${code}`;
}
