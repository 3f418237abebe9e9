import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ApiError } from '#libs/client';
import { Brand } from '../shell/brand.js';
import { Copyable } from '../ui/copy.js';
import { TextField } from '../ui/fields.js';
import { Form, Submit } from '../ui/form.js';
import { Notice } from '../ui/notice.js';
import { clientFor } from './client.js';
import { codeIn, tokenFor } from './link.js';
import { signIn, useSignOutReason } from './token.js';

async function verifiedToken(typed: string): Promise<string> {
  const code = codeIn(typed);
  if (code !== undefined) return tokenFor(code);
  const token = typed.replace(/^Bearer +/i, '');
  if (/[^\x21-\x7e]/.test(token)) throw new Error('That has characters that no token has');
  await clientFor(token)
    .call('listWorkspaces', {})
    .catch((error: unknown) => {
      throw error instanceof ApiError && error.status === 401
        ? new Error('This server does not know that token')
        : error;
    });
  return token;
}

function OidcButton(): ReactNode {
  const { data } = useQuery({ queryKey: ['sign-in'], queryFn: () => clientFor('').call('readSignIn', {}) });
  if (!data?.oidc_login_url) return null;
  const query = new URLSearchParams({ return_to: location.pathname + location.search });
  return (
    <>
      <a className="button primary" href={`${data.oidc_login_url}?${query.toString()}`}>
        Sign in with your organization
      </a>
      <hr />
    </>
  );
}

/** Shown in place of any page, so that signing in lands on the address that was asked for. */
export function SignIn(): ReactNode {
  const [typed, setTyped] = useState('');
  const reason = useSignOutReason();
  const action = useMutation({ mutationFn: () => verifiedToken(typed.trim()), onSuccess: signIn });
  return (
    <main className="gate">
      <title>Sign in · Hookwell</title>
      <Brand />
      <div className="card stack">
        <h1>Sign in</h1>
        {reason && <Notice tone="warn">{reason}</Notice>}
        <OidcButton />
        <Form action={action}>
          <TextField
            label="Token or sign-in link"
            type="password"
            value={typed}
            onChange={setTyped}
            required
            autoFocus
          />
          <Submit action={action}>Sign in</Submit>
        </Form>
        <hr />
        <p className="muted">On the machine that runs Hookwell, this prints a link that signs you in:</p>
        <Copyable label="command" value="hookwell console" />
      </div>
    </main>
  );
}
