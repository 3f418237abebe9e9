import { DAY_MS, MINUTE_MS } from '../time.js';
import { forEach, type Rule } from './rule.js';
import { catchUps } from './subjects.js';

/** A vendor's API may fail or limit its rate for this long before it raises an alert. */
const PATIENCE_MS = 30 * MINUTE_MS;

export const catchUpFailing: Rule = {
  find: forEach(catchUps, ({ cause, detail: why, since }, { nowMs }, { subject }) => {
    // `key_expired` or `deliveries_held` reports it.
    if (cause === 'paused') return undefined;
    const isRefused = cause === 'refused';
    const isLasting = isRefused || nowMs - Date.parse(since) >= PATIENCE_MS;
    if (cause === 'rate_limited' && !isLasting) return undefined;
    const detail = `Missed events are not being caught up: ${why}.`;
    const advice = isRefused ? 'Check its settings, or give it a new token.' : 'It is tried again by itself.';
    const command = `sources catch-up ${subject}${isRefused ? ' --new-token' : ''}`;
    const alert = { window: `${cause} ${Math.floor(nowMs / DAY_MS)}`, text: `${detail} ${advice}`, data: { cause } };
    return {
      listing: { severity: isRefused ? 'problem' : 'warning', detail, advice, command },
      alerts: isLasting ? [alert] : [],
    };
  }),
};
