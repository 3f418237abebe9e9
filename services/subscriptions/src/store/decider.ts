import type { Audited } from '#libs/api/documents';
import type { Change, WorkspaceConfiguration } from '#libs/config';
import type { Envelope } from '#libs/secrets';

/** What a command decided: its events, and the envelopes of the secrets that they refer to. */
export interface Effect<Event> {
  events: Event[];
  /** Sealing takes a key agreement, so a function puts it off until the command has been accepted. */
  sealed?: Record<string, Envelope | (() => Promise<Envelope>)>;
}

export async function sealAll({ sealed = {} }: Effect<unknown>): Promise<Record<string, Envelope>> {
  const entries = Object.entries(sealed).map(
    async ([ref, envelope]) => [ref, typeof envelope === 'function' ? await envelope() : envelope] as const,
  );
  return Object.fromEntries(await Promise.all(entries));
}

type InWorkspace<Each> = Each extends Change ? Omit<Each, 'workspace_id'> : never;

/** What one type of event does to the state, and how the audit trail shows it. */
export interface EventDefinition<Event> {
  evolve(event: Event, workspace: WorkspaceConfiguration, atMs: number): InWorkspace<Change>;
  audit(event: Event): Audited;
}

export type EventDefinitions<Event extends { type: string }> = {
  [Each in Event as Each['type']]: EventDefinition<Each>;
};
