import type { ReactNode } from 'react';
import { keyExpiryMs, type KeyWindow, type Source } from '#libs/api';
import { isPlaceholder, KEY_WARNING_MS } from '#libs/model';
import { Ago, Badge } from '../ui/text.js';

export const NEEDS_SECRET = <Badge tone="warn">Needs its secret</Badge>;

function leftMs(source: Source, current: KeyWindow): number {
  return keyExpiryMs(source, Date.parse(current.not_after)) - Date.now();
}

export function hasExpired(source: Source, current: KeyWindow): boolean {
  return leftMs(source, current) <= 0;
}

export function KeyState({ source, current }: { source: Source; current: KeyWindow }): ReactNode {
  if (isPlaceholder(current)) return NEEDS_SECRET;
  const left = leftMs(source, current);
  if (left === Infinity) return <Badge tone="good">Valid until rotated</Badge>;
  return (
    <Badge tone={left <= 0 ? 'bad' : left <= KEY_WARNING_MS ? 'warn' : 'good'}>
      <span>
        {left <= 0 ? 'Expired' : 'Expires'} <Ago at={current.not_after} />
      </span>
    </Badge>
  );
}
