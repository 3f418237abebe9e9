import type { StreamSpec } from '#libs/jetstream';
import { DAY_MS } from '#libs/model';
import type { Settings } from '#libs/runtime';
import type { LedgerEntry } from './events.js';

const KINDS = { 'hookwell.evidence': 'evidence', 'hookwell.receipt': 'receipt', 'hookwell.config': 'config' } as const;

function publicStream(name: string, subjects: string, settings: Settings): StreamSpec {
  const { streamReplicas: replicas, streamMaxBytes: maxBytes } = settings;
  return { name, subjects, kind: 'log', replicas, maxBytes, maxAgeMs: 7 * DAY_MS };
}

export function auditStream(settings: Settings): StreamSpec {
  return publicStream('HOOKWELL_AUDIT', 'hookwell.audit.>', settings);
}

export function runsStream(settings: Settings): StreamSpec {
  return publicStream('HOOKWELL_RUNS', 'hookwell.runs.>', settings);
}

export function auditSubject({ workspaceId, event }: LedgerEntry): string {
  return `hookwell.audit.${workspaceId}.${KINDS[event.type]}.${event.subject}`;
}

export function runsSubject(workspaceId: string, routineId: string): string {
  return `hookwell.runs.${workspaceId}.${routineId}`;
}

/** Of a subject or a filter on either stream. */
export function workspaceOfSubject(subject: string): string {
  return subject.split('.')[2]!;
}

/** Where a subscriber that catches up gets its copies: the same subject or filter, with its id for the workspace's. */
export function copySubject(subject: string, subscriberId: string): string {
  return subject.split('.').with(2, subscriberId).join('.');
}

export function isCopySubject(subject: string): boolean {
  return /^hookwell\.\w+\.sbr_/.test(subject);
}
