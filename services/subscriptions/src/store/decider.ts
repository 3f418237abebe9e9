import type { Change, WorkspaceConfiguration } from '#libs/config';
import type { AuditEvent } from '#libs/model';

type InWorkspace<Each> = Each extends Change ? Omit<Each, 'workspace_id'> : never;

/** What one type of event does to the state, and how the audit trail shows it. */
export interface Meaning<Event> {
  evolve(event: Event, workspace: WorkspaceConfiguration, atMs: number): InWorkspace<Change>;
  audit(event: Event): Omit<AuditEvent, 'audit_event_id' | 'actor' | 'occurred_at'>;
}

export type Meanings<Event extends { type: string }> = { [Each in Event as Each['type']]: Meaning<Each> };
