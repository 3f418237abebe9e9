import { hash } from 'node:crypto';
import type { Run } from '../../attempt.js';
import type { Digest } from './digest.js';

/**
 * An event of the Events API v2. Events with one `dedup_key` are one incident: an alert, its reminders and its
 * resolution, or else the attempts of one run. An alert's key is hashed to stay within PagerDuty's 255 characters.
 */
export function pagerDutyEvent({ summary, fields, alert }: Digest, run: Run, routingKey: string): object {
  const event = { routing_key: routingKey, dedup_key: alert ? `hookwell-${hash('sha256', alert.key)}` : run.runId };
  if (alert?.isResolved) return { ...event, event_action: 'resolve' };
  return {
    ...event,
    event_action: 'trigger',
    client: 'Hookwell',
    payload: {
      summary,
      source: 'Hookwell',
      severity: 'error',
      timestamp: run.evidence.received_at,
      custom_details: Object.fromEntries(fields),
    },
  };
}
