import type { CSSProperties, ReactNode } from 'react';
import type { Connection } from '#libs/api/documents';
import { type Profile, PROFILES } from '#libs/vendors';

/** The server takes no connection whose vendor it does not know, and the console is built with it. */
export function profileOf({ broker, connector }: Connection): Profile {
  return PROFILES.find(({ provider }) => provider === (broker ?? connector))!;
}

export function Monogram({ profile: { title } }: { profile: Profile }): ReactNode {
  const hue = new TextEncoder().encode(title).reduce((sum, byte) => (sum * 31 + byte) % 360, 0);
  return (
    <span className="monogram" style={{ '--hue': hue } as CSSProperties} aria-hidden>
      {title.charAt(0)}
    </span>
  );
}
