import type { ReactNode } from 'react';
import { hasSharedSecret, newSecret, type Profile, secretLabel } from '#libs/vendors';
import { TextField } from '../ui/fields.js';
import { Notice } from '../ui/notice.js';

/** A secret to start from, where the vendor lets the user choose it. */
export function suggestedSecret(profile: Profile): string {
  return profile.setup.secretFrom === 'user' ? newSecret(profile) : '';
}

export function CannotSeal(): ReactNode {
  return (
    !isSecureContext && (
      <Notice tone="warn">
        Secrets cannot be entered here. They are encrypted in the browser, which allows that only on HTTPS or localhost.
        Open the console at such an address, or use the command line.
      </Notice>
    )
  );
}

interface SecretFieldProps {
  profile: Profile;
  value: string;
  onChange: (secret: string) => void;
}

export function SecretField({ profile, value, onChange }: SecretFieldProps): ReactNode {
  if (!isSecureContext) return <CannotSeal />;
  const { secretFrom, secret } = profile.setup;
  const isPublic = !hasSharedSecret(profile.scheme) && profile.scheme.keySource?.from !== 'key-api';
  const where =
    secretFrom === 'user' ? 'This one was just made for you; or paste your own.' : `Where to find it: ${secret}.`;
  return (
    <TextField
      label={secretLabel(profile)}
      hint={`${where} It is encrypted in this browser, and only the gateway can open it.`}
      type={secretFrom === 'user' || isPublic ? 'text' : 'password'}
      value={value}
      onChange={onChange}
      required
      mono
    />
  );
}
