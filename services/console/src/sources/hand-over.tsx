import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { verifyTokenOf } from '#libs/client/sources';
import type { Profile } from '#libs/vendors';
import { Copyable } from '../ui/copy.js';

export function needsHandOver({ setup, handshake }: Profile): boolean {
  return setup.secretFrom !== 'vendor' || handshake === 'meta';
}

/** What the vendor has yet to be given, once a key is installed. */
export function HandOver({ profile, secret }: { profile: Profile; secret: string }): ReactNode {
  const meta = profile.handshake === 'meta';
  const token = useQuery({
    queryKey: ['verify token', secret],
    queryFn: () => verifyTokenOf(profile, secret),
    enabled: meta,
    gcTime: 0,
  });
  if (!needsHandOver(profile)) return null;
  return (
    <div className="field">
      <p>{meta ? 'Give it this verify token with the URL.' : `Where the secret goes: ${profile.setup.secret}.`}</p>
      <Copyable label={meta ? 'verify token' : 'secret'} value={meta ? (token.data ?? '') : secret} />
      <small>Copy it now. It cannot be shown again.</small>
    </div>
  );
}
