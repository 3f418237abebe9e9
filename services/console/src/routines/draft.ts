import {
  type Filter,
  type GivenTarget,
  type GivenTrigger,
  NewRoutine,
  type Owner,
  type RoutineDefinition,
  type Target,
  type Trigger,
} from '#libs/api/documents';
import { parseJsonText, routineProblem, type Selection, storeFilters, stringifyJson } from '#libs/model';
import { checked } from '../session/checked.js';

export interface FilterDraft {
  pointer: string;
  kind: 'text' | 'number' | 'true' | 'false' | 'null';
  text: string;
}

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
  target: Target['type'];
  url: string;
  headers: 'keep' | 'replace' | 'remove';
  /** `Name: value`, one a line. */
  headerLines: string;
  timeout: string;
  rate: string;
  /** Undefined for the default, since an empty list means no retries. */
  retryDelays?: string;
  signAs: string;
  concurrency: string;
  orderBy: string;
  ownerType: Owner['type'] | '';
  ownerId: string;
}

export interface DraftProps {
  draft: Draft;
  change: (fields: Partial<Draft>) => void;
}

function filterDraftOf({ pointer, value }: Filter): FilterDraft {
  if (typeof value === 'string') return { pointer, kind: 'text', text: value };
  if (value === null || typeof value === 'boolean') return { pointer, kind: `${value}`, text: '' };
  return { pointer, kind: 'number', text: stringifyJson(value) };
}

export function draftOf(routine: Partial<RoutineDefinition>): Draft {
  const { trigger, target } = routine;
  const subscription = trigger?.type === 'subscription' ? trigger : undefined;
  const schedule = trigger?.type === 'schedule' ? trigger : undefined;
  const http = target?.type === 'http' ? target : undefined;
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
    target: target?.type ?? 'pull',
    url: http?.url ?? '',
    headers: http?.header_names.length ? 'keep' : 'replace',
    headerLines: '',
    timeout: String(http?.timeout_s ?? ''),
    rate: String(http?.rate_per_s ?? ''),
    retryDelays: http?.retry_delays_s.join(', '),
    signAs: http?.sign_as ?? '',
    concurrency: String(routine.concurrency ?? ''),
    orderBy: routine.order_by ?? '',
    ownerType: routine.owner?.type ?? '',
    ownerId: routine.owner?.id ?? '',
  };
}

function filterOf({ pointer, kind, text }: FilterDraft, index: number): Filter {
  if (kind === 'text') return { pointer, value: text };
  const parsed = parseJsonText(kind === 'number' ? text : kind);
  const value = parsed.ok ? parsed.value : undefined;
  if (kind !== 'number' || typeof value === 'number' || typeof value === 'bigint')
    return { pointer, value: value as Filter['value'] };
  throw new Error(`Filter ${index + 1} needs a number, such as 42 or -0.5`);
}

function itemsOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

function numberOf(text: string, label: string): number | null {
  if (text.trim() === '') return null;
  if (Number.isFinite(Number(text))) return Number(text);
  throw new Error(`${label} must be given in digits, such as 10 or 0.5`);
}

function headerOf(line: string, index: number): [string, string] {
  const colon = line.indexOf(':');
  if (colon < 1) throw new Error(`Header ${index + 1} must be written as "Name: value"`);
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

function triggerOf(draft: Draft): GivenTrigger {
  const { trigger: type } = draft;
  if (type === 'schedule') return { type, cron: draft.cron.trim(), timezone: draft.timezone.trim() };
  if (type !== 'subscription') return { type };
  const [connection_id, subscription_id] = draft.source.split('/');
  if (!connection_id || !subscription_id) throw new Error('Choose the source whose events start the routine');
  const types = itemsOf(draft.eventTypes, /\n/);
  return { type, connection_id, subscription_id, event_types: types.length > 0 ? types : null };
}

function targetOf(draft: Draft): GivenTarget {
  const { target: type, retryDelays } = draft;
  if (type !== 'http') return { type };
  const headers = draft.headers === 'replace' ? itemsOf(draft.headerLines, /\n/).map(headerOf) : [];
  return {
    type,
    url: draft.url.trim(),
    ...(draft.headers !== 'keep' && { headers: headers.length > 0 ? Object.fromEntries(headers) : null }),
    timeout_s: numberOf(draft.timeout, 'The time-out'),
    rate_per_s: numberOf(draft.rate, 'The rate'),
    retry_delays_s:
      retryDelays === undefined
        ? null
        : itemsOf(retryDelays, /[\s,]/).map((item) => numberOf(item, 'Each retry delay')!),
    sign_as: draft.signAs || null,
  };
}

/** Pause and hold are not the form's, so saving leaves them as they are. */
function fieldsOf(draft: Draft): NewRoutine {
  return {
    name: draft.name.trim(),
    trigger: triggerOf(draft),
    event_type: draft.eventType.trim() || null,
    filters: draft.filters.map(filterOf),
    instruction: draft.instruction.trim() === '' ? null : draft.instruction,
    target: targetOf(draft),
    concurrency: numberOf(draft.concurrency, 'Runs at once'),
    order_by: draft.orderBy.trim() || null,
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
  const entries = Object.entries(documentOf(after));
  return Object.fromEntries(entries.filter(([name, value]) => stringifyJson(value) !== stringifyJson(was.get(name))));
}
