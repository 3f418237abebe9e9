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
