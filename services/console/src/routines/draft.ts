import {
  checked,
  type GivenTrigger,
  NewRoutine,
  type Owner,
  RoutineChange,
  type RoutineDefinition,
  type Trigger,
} from '#libs/api/documents';
import { changesSelection, routineProblem, type Selection, splitTypes, storeFilters, stringifyJson } from '#libs/model';
import { type FilterDraft, filterDraftOf, filtersOf } from './filter-draft.js';
import { givenTargetOf, type TargetDraft, targetDraftOf } from './target-draft.js';
import { numberOf } from './typed.js';

/** A routine as its form holds it: all that is typed stays text until it is saved. */
export interface Draft {
  name: string;
  trigger: Trigger['type'];
  /** `connection_id/subscription_id` */
  source: string;
  /** One a line. */
  eventTypes: string;
  cron: string;
  timezone: string;
  eventType: string;
  filters: FilterDraft[];
  instruction: string;
  target: TargetDraft;
  transform: string;
  concurrency: string;
  orderBy: string;
  delay: string;
  debounce: string;
  debounceBy: string;
  ownerType: Owner['type'] | '';
  ownerId: string;
}

export interface DraftProps {
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
}

export function draftOf(routine: Partial<RoutineDefinition>): Draft {
  const { trigger, target } = routine;
  const subscription = trigger?.type === 'subscription' ? trigger : undefined;
  const schedule = trigger?.type === 'schedule' ? trigger : undefined;
  return {
    name: routine.name ?? '',
    trigger: trigger?.type ?? 'webhook',
    source: subscription ? `${subscription.connection_id}/${subscription.subscription_id}` : '',
    eventTypes: subscription?.event_types?.join('\n') ?? '',
    cron: schedule?.cron ?? '0 9 * * 1-5',
    timezone: schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    eventType: routine.event_type ?? '',
    filters: routine.filters?.map(filterDraftOf) ?? [],
    instruction: routine.instruction ?? '',
    target: targetDraftOf(target),
    transform: routine.transform ?? '',
    concurrency: String(routine.concurrency ?? ''),
    orderBy: routine.order_by ?? '',
    delay: String(routine.delay_s ?? ''),
    debounce: String(routine.debounce?.wait_s ?? ''),
    debounceBy: routine.debounce?.by ?? '',
    ownerType: routine.owner?.type ?? '',
    ownerId: routine.owner?.id ?? '',
  };
}

function triggerOf(draft: Draft): GivenTrigger {
  const { trigger: type } = draft;
  if (type === 'schedule') return { type, cron: draft.cron.trim(), timezone: draft.timezone.trim() };
  if (type !== 'subscription') return { type };
  const [connection_id, subscription_id] = draft.source.split('/');
  if (!connection_id || !subscription_id) throw new Error('Choose the source whose events start the routine');
  const types = splitTypes(draft.eventTypes);
  return { type, connection_id, subscription_id, event_types: types.length > 0 ? types : null };
}

/** Pause and hold are not the form's, so saving leaves them as they are. */
function fieldsOf(draft: Draft): NewRoutine {
  const wait_s = numberOf(draft.debounce, 'Debounce in seconds');
  return {
    name: draft.name.trim(),
    trigger: triggerOf(draft),
    // A schedule's form shows neither, so what was typed for another trigger is neither checked nor saved.
    ...(draft.trigger !== 'schedule' && {
      event_type: draft.eventType.trim() || null,
      filters: filtersOf(draft.filters),
    }),
    instruction: draft.instruction.trim() === '' ? null : draft.instruction,
    target: givenTargetOf(draft.target),
    transform: draft.transform.trim() === '' ? null : draft.transform,
    concurrency: numberOf(draft.concurrency, 'Runs at once'),
    order_by: draft.orderBy.trim() || null,
    delay_s: numberOf(draft.delay, 'Delay in seconds'),
    debounce: wait_s === null ? null : { wait_s, by: draft.debounceBy.trim() || undefined },
    owner: draft.ownerType ? { type: draft.ownerType, id: draft.ownerId.trim() } : null,
  };
}

/** Throws what is wrong, in words. */
export function documentOf(draft: Draft): NewRoutine {
  const document = fieldsOf(draft);
  checked(NewRoutine, document, (routine) => routineProblem(selectionOf(routine), Date.now()));
  return document;
}

export function selectionOf({ trigger, event_type, filters }: NewRoutine): Selection {
  return { trigger: trigger as Trigger, event_type: event_type ?? null, filters: storeFilters(filters ?? []) };
}

/** Only what the user changed, so that saving does not undo what someone else changed meanwhile. */
export function changesOf(before: Draft, after: Draft): Partial<NewRoutine> {
  const was = new Map<string, unknown>(Object.entries(fieldsOf(before)));
  const entries = Object.entries(fieldsOf(after));
  const changes = Object.fromEntries(
    entries.filter(([name, value]) => stringifyJson(value) !== stringifyJson(was.get(name))),
  );
  // As in the API, a routine that was stored under laxer rules can still be renamed or sent elsewhere.
  if (changesSelection(changes)) documentOf(after);
  else checked(RoutineChange, changes);
  return changes;
}
