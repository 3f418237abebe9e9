import type { StreamSpec } from '#libs/jetstream';
import type { Settings } from '#libs/runtime';

export const INTAKE_SUBJECT = 'hookwell.intake';
export const BULK_SUBJECT = 'hookwell.intake.bulk';

/** Evidence answers with the latest messages that it has set aside. */
export const SET_ASIDE_LIST = 'hookwell.set-aside.list';

/** No age limit: what waits here was verified, and is admitted however long the database takes to return. */
export function intakeStream(settings: Settings): StreamSpec {
  const { streamReplicas: replicas, intakeMaxBytes: maxBytes } = settings;
  return { name: 'HOOKWELL_INTAKE', subjects: INTAKE_SUBJECT, kind: 'queue', replicas, maxBytes };
}

/** As INTAKE, for large and overflowing requests. Its frames travel in chunks. */
export function bulkIntakeStream(settings: Settings): StreamSpec {
  return { ...intakeStream(settings), name: 'HOOKWELL_INTAKE_BULK', subjects: BULK_SUBJECT };
}
