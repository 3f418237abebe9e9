import type { ReactNode } from 'react';
import { formatRelative, formatTime, visible } from './format.js';
import { useNow } from './now.js';

export const NONE = <span className="faint">–</span>;

/** Text that a sender chose. */
export function Outside({ text }: { text: string | null }): ReactNode {
  if (text === null) return NONE;
  const shown = visible(text);
  return (
    <bdi className="mono" title={shown}>
      {shown}
    </bdi>
  );
}

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {formatTime(at)}
    </time>
  );
}

export function Ago({ at }: { at: string }): ReactNode {
  const nowMs = useNow(5000);
  return (
    <time dateTime={at} title={formatTime(at)}>
      {formatRelative(at, nowMs)}
    </time>
  );
}

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}
