import { isPlaceholder } from '../key-policy.js';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS } from '../time.js';
import type { Refusals } from './facts.js';
import { type Alert, amount, forEach, hourOf, type Rule } from './rule.js';
import { holds, type Key, sources, subscriptions } from './subjects.js';

/** How long before its end a key needs attention. */
export const KEY_WARNING_MS = 7 * DAY_MS;

/** This many refusals for one cause, within `BURST_MS`, raise an alert. */
export const BURST_COUNT = 10;
const BURST_MS = 5 * MINUTE_MS;

/** A new key ends these. */
const KEY_CAUSES = new Set(['signature_mismatch', 'key_unreadable', 'hold_full']);

/** One for each day, counted from the key's end. */
function keyAlert(key: Key, leftMs: number, text: (end: string) => string): Alert {
  const not_after = formatInstant(key.expiresAtMs);
  const window = `${not_after} ${Math.ceil(leftMs / DAY_MS)}`;
  return { window, text: text(not_after), data: { key_version: key.version, not_after } };
}

export const setupUnfinished: Rule = {
  find: forEach(subscriptions, (key, _facts, { subject }) => {
    if (!isPlaceholder(key)) return undefined;
    const detail = "It does not have its vendor's secret yet, so it refuses every event.";
    return { listing: { severity: 'problem', detail, advice: 'Finish setting it up.', command: `rotate ${subject}` } };
  }),
};

export const keyExpiring: Rule = {
  find: forEach(subscriptions, (key, { nowMs }, { subject }) => {
    const leftMs = key.expiresAtMs - nowMs;
    if (leftMs > KEY_WARNING_MS) return undefined;
    if (leftMs <= 0) return { alerts: [] };
    const hours = Math.ceil(leftMs / HOUR_MS);
    const detail = `The key expires in ${hours > 48 ? amount(Math.round(hours / 24), 'day') : amount(hours, 'hour')}.`;
    const advice = 'Rotate it before then.';
    return {
      listing: { severity: 'warning', detail, advice, command: `rotate ${subject}` },
      alerts: [keyAlert(key, leftMs, (end) => `its key expires at ${end}. ${advice}`)],
    };
  }),
};

export const keyExpired: Rule = {
  find: forEach(subscriptions, (key, { nowMs }, { subject }) => {
    const leftMs = key.expiresAtMs - nowMs;
    if (leftMs > 0) return undefined;
    const detail = 'The key has expired, so deliveries are held and start nothing.';
    const advice = 'Rotate the key or change the key policy, then release what was held.';
    return {
      listing: { severity: 'problem', detail, advice, command: `rotate ${subject}` },
      alerts: [keyAlert(key, leftMs, (end) => `its key expired at ${end}, so deliveries are held. ${advice}`)],
    };
  }),
};

export const deliveriesHeld: Rule = {
  find: forEach(holds, ({ count, key }, { nowMs }, { subject }) => {
    const detail = `${amount(count, 'event')} came under an expired key or behind one that did, and started nothing yet.`;
    const advice = `Release or discard what is held.${key ? ' Until then, later events wait too.' : ''}`;
    const alerts = [{ window: String(Math.floor(nowMs / DAY_MS)), text: `${detail} ${advice}`, data: { count } }];
    // Nothing can be released until the key is rotated, and `key_expired` says so.
    if (key && key.expiresAtMs <= nowMs) return { alerts };
    return { listing: { severity: 'problem', detail, advice, command: `held release ${subject}` }, alerts };
  }),
  // A deleted source has only its id for a name, and its hold is shown with the list of sources.
  page: ({ name, connection_id }) => ({ to: name === connection_id ? '/sources' : `/sources/${connection_id}` }),
};

/** The causes are a closed set, which bounds the alerts that a stranger can raise at a source whose URL they know. */
function burstAlerts({ cause, reports }: Refusals, nowMs: number): Alert[] {
  const lastMs = reports[0]!.atMs;
  const count = reports.reduce((sum, report) => sum + (lastMs - report.atMs < BURST_MS ? report.count : 0), 0);
  if (count < BURST_COUNT || nowMs - lastMs >= BURST_MS) return [];
  const text = `${count} requests were refused within minutes (${cause}). The workspace's refusals have samples.`;
  return [{ window: `${cause} ${hourOf(lastMs)}`, text, data: { cause, count } }];
}

export const requestsRefused: Rule = {
  find: forEach(sources, (source, { refusals, nowMs }, { subject, connection_id, routine_id }) => {
    const hasKey = 'expiresAtMs' in source;
    const keySinceMs = hasKey ? source.not_before_ms : 0;
    const current = (refusals[subject] ?? []).filter(
      ({ cause, reports }) => !KEY_CAUSES.has(cause) || reports[0]!.atMs >= keySinceMs,
    );
    if (!current[0]) return undefined;
    const bursts = current.flatMap((each) => burstAlerts(each, nowMs));
    const alerts = bursts.length > 0 ? bursts : undefined;
    if (hasKey && source.expiresAtMs <= nowMs) return { alerts };
    const detail = `Refused in the last hour: ${current[0].detail}.`;
    const command = routine_id ? `refusals --routine ${routine_id}` : `refusals --source ${connection_id}`;
    return { listing: { severity: 'warning', detail, advice: 'See the refusals.', command }, alerts };
  }),
  page: ({ connection_id, routine_id }) => ({ to: '/refusals', params: { source: routine_id ?? connection_id } }),
};
