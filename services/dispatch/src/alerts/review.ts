import { type Alert, type Finding, HOUR_MS } from '#libs/model';
import type { AlertRow } from './alert.entity.js';

/** A row as plain data. */
type StoredAlert = Pick<AlertRow, keyof AlertRow>;

/** Trouble that comes back this often in one hour stays open until the hour ends, so that flapping is no flood. */
const MAX_TIMES_AN_HOUR = 3;

export interface AlertEvent {
  /** The same on every replica and after a restart, so the ledger admits it once. */
  id: string;
  routineId: string;
  type: string;
  data: StoredAlert['data'];
}

export interface Review {
  /** The workspace's alerts from now on. Those that have not changed are the objects that were given. */
  rows: StoredAlert[];
  /** Every event that should exist for those rows. Most will have been sent before. */
  events: AlertEvent[];
}

function keyOf(kind: string, subject: string): string {
  return `${kind} ${subject}`;
}

function isThisHour(time: Date, nowMs: number): boolean {
  return Math.floor(time.getTime() / HOUR_MS) === Math.floor(nowMs / HOUR_MS);
}

function eventsOf(
  row: StoredAlert,
  routineIds: readonly string[],
  window: string,
  type: string,
  data: StoredAlert['data'],
): AlertEvent[] {
  const id = `${keyOf(row.kind, row.subject)} ${row.opened_at.getTime()} ${window}`;
  return routineIds.map((routineId) => ({ id, routineId, type: `hookwell.alert.${type}`, data }));
}

/** An alert routine's trouble goes only to those that have none, so that none feeds itself and no two feed each other. */
function recipientsOf(
  { about }: Finding,
  listeners: readonly string[],
  findings: readonly Finding[],
): readonly string[] {
  if (about.routine_id === null || !listeners.includes(about.routine_id)) return listeners;
  const troubled = findings.filter(({ kind }) => kind === 'target_failing' || kind === 'runs_unclaimed');
  return listeners.filter((id) => id !== about.routine_id && !troubled.some((each) => each.about.routine_id === id));
}

/** Opens, repeats and resolves one workspace's alerts. `listeners` are the ids of its routines with an `alert` trigger. */
export function review(
  workspace_id: string,
  stored: readonly StoredAlert[],
  findings: readonly Finding[],
  listeners: readonly string[],
  nowMs: number,
): Review {
  const unmatched = new Map(stored.map((row) => [keyOf(row.kind, row.subject), row]));
  const { rows, events }: Review = { rows: [], events: [] };

  for (const finding of findings) {
    const { kind, about, alerts } = finding;
    const before = unmatched.get(keyOf(kind, about.subject));
    const open = before?.resolved_at === null ? before : undefined;
    if (!alerts || (!open && !alerts[0])) continue;
    unmatched.delete(keyOf(kind, about.subject));
    const dataOf = ({ text, data }: Alert): StoredAlert['data'] => {
      return { kind, summary: `${about.name}: ${text}`, workspace_id, ...about, ...data };
    };
    let row = open ?? {
      workspace_id,
      kind,
      subject: about.subject,
      opened_at: new Date(nowMs),
      resolved_at: null,
      times_this_hour: before && isThisHour(before.opened_at, nowMs) ? before.times_this_hour + 1 : 1,
      routine_ids: [],
      data: dataOf(alerts[0]!),
    };
    const recipients = alerts[0] ? recipientsOf(finding, listeners, findings) : [];
    const routine_ids = [...new Set([...row.routine_ids, ...recipients])];
    if (routine_ids.length > row.routine_ids.length) row = { ...row, routine_ids };
    rows.push(row);
    events.push(...alerts.flatMap((alert) => eventsOf(row, recipients, alert.window, kind, dataOf(alert))));
  }

  for (const before of unmatched.values()) {
    const isFlapping = before.times_this_hour >= MAX_TIMES_AN_HOUR && isThisHour(before.opened_at, nowMs);
    const row = before.resolved_at || isFlapping ? before : { ...before, resolved_at: new Date(nowMs) };
    if (!row.resolved_at || nowMs - row.resolved_at.getTime() < HOUR_MS) rows.push(row);
    if (!row.resolved_at) continue;
    const data = { ...row.data, summary: `Resolved: ${row.data.summary}`, opened_at: row.opened_at.toISOString() };
    const told = row.routine_ids.filter((id) => listeners.includes(id));
    events.push(...eventsOf(row, told, 'resolved', 'resolved', data));
  }
  return { rows, events };
}
