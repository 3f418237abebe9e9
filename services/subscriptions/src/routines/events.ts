import type { RoutineEntity } from '#libs/config';
import type { EventDefinition, EventDefinitions } from '../store/decider.js';

const ACTIONS = {
  RoutineCreated: 'routine.create',
  RoutineChanged: 'routine.update',
  RoutineProposed: 'routine.propose',
  ProposalAccepted: 'routine.accept',
  ProposalRejected: 'routine.reject',
  RoutineSecretRenewed: 'routine.secret',
  TargetSecretRenewed: 'routine.target_secret',
} as const;

export type Saving = keyof typeof ACTIONS;

/** Each of these carries the routine as it is afterwards. */
type Saved = { [Type in Saving]: { type: Type; routine: RoutineEntity } }[Saving];

export type RoutineEvent = Saved | { type: 'RoutineDeleted'; routine_id: string };

function withScheduleStart(routine: RoutineEntity, before: RoutineEntity | undefined, atMs: number): RoutineEntity {
  if (routine.trigger.type !== 'schedule') return routine;
  const { cron, timezone } = routine.trigger;
  const isUnchanged =
    before?.accepted &&
    before.trigger.type === 'schedule' &&
    before.trigger.cron === cron &&
    before.trigger.timezone === timezone;
  return { ...routine, scheduled_at_ms: isUnchanged ? before.scheduled_at_ms : atMs };
}

const saved: EventDefinition<Saved> = {
  evolve: ({ routine }, { routines }, atMs) => ({
    kind: 'routine',
    id: routine.routine_id,
    entity: withScheduleStart(routine, routines.get(routine.routine_id), atMs),
  }),
  audit: ({ type, routine }) => ({ action: ACTIONS[type], routine_id: routine.routine_id }),
};

export const routineEvents: EventDefinitions<RoutineEvent> = {
  RoutineCreated: saved,
  RoutineChanged: saved,
  RoutineProposed: saved,
  ProposalAccepted: saved,
  ProposalRejected: saved,
  RoutineSecretRenewed: saved,
  TargetSecretRenewed: saved,
  RoutineDeleted: {
    evolve: ({ routine_id }) => ({ kind: 'routine', id: routine_id, entity: null }),
    audit: ({ routine_id }) => ({ action: 'routine.delete', routine_id }),
  },
};
