import type { ReactNode } from 'react';
import { nextTickMs, SECOND_MS } from '#libs/model';
import { formatTime } from '../ui/format.js';
import { useNow } from '../ui/now.js';

/** When a schedule fires next, or how to write one if it cannot be read. */
export function NextRun({ cron, timezone }: { cron: string; timezone: string }): ReactNode {
  const nowMs = useNow(SECOND_MS);
  try {
    const tickMs = nextTickMs({ type: 'schedule', cron: cron.trim(), timezone: timezone.trim() }, nowMs);
    return tickMs === undefined ? 'That time never comes.' : `Next: ${formatTime(tickMs, 'full')}, your time.`;
  } catch {
    return 'Minute, hour, day, month and weekday.';
  }
}
