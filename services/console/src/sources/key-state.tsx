import type { ReactNode } from 'react';
import type { KeyWindow } from '#libs/api';
import { KEY_WARNING_MS } from '#libs/api/documents';
import { Ago, Badge } from '../ui/text.js';

export function hasExpired(key: KeyWindow): boolean {
  return Date.parse(key.not_after) <= Date.now();
}

export function KeyState({ of: key }: { of: KeyWindow }): ReactNode {
  const soon = Date.parse(key.not_after) - Date.now() <= KEY_WARNING_MS;
  return (
    <Badge tone={hasExpired(key) ? 'bad' : soon ? 'warn' : 'good'}>
      <span>
        {hasExpired(key) ? 'Expired' : 'Expires'} <Ago at={key.not_after} />
      </span>
    </Badge>
  );
}
