import type { CSSProperties, ReactNode } from 'react';
import type { Source } from '#libs/api';
import { type Profile, profileOfSource } from '#libs/vendors';

/** The server takes no connection whose vendor it does not know, and the console is built with it. */
export function profileOf(source: Source): Profile {
  return profileOfSource(source)!;
}

export function Monogram({ profile: { title } }: { profile: Profile }): ReactNode {
  const hue = new TextEncoder().encode(title).reduce((sum, byte) => (sum * 31 + byte) % 360, 0);
  return (
    <span className="monogram" style={{ '--hue': hue } as CSSProperties} aria-hidden>
      {title.charAt(0)}
    </span>
  );
}
