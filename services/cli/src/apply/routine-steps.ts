import { isDeepStrictEqual } from 'node:util';
import type { BatchResult, Routine } from '#libs/api';
import { type NewRoutine, type RoutineChange, type Trigger, triggerOf } from '#libs/api/documents';
import { parseJsonText, stringifyJson, typeSlip } from '#libs/model';
import { changeProblem, secretsGiven, targetOf } from '#libs/targets';
import { DEFAULTS } from './export.js';
import type { Known } from './source-steps.js';
import type { Change, Made, Step } from './steps.js';
import { targetToSend } from './targets.js';
import { targetOrDefault, type WantedRoutine } from './wanted.js';
import { pathIn, type YamlFile } from './yaml-file.js';

export interface Context {
  file: YamlFile;
  /** The file's sources, and then the workspace's others. */
  sources: Known[];
  /** Sealed values cannot be compared, so only this sends a new value under a name that is there already. */
  resendSecrets: boolean;
}

/** The source that a trigger names. */
export function sourceOf(
  { file, sources }: Context,
  { path, source, document: { trigger } }: WantedRoutine,
): Known | undefined {
  if (trigger.type !== 'subscription') return undefined;
  if (!source) return sources.find(({ connectionId }) => connectionId === trigger.connection_id);
  const [first, second] = sources.filter(({ name, ids }) => name === source.name || ids.includes(source.name));
  if (first && !second) return first;
  const problem = first
    ? `several sources are called "${source.name}"; give the id of one`
    : `there is no source "${source.name}" in the file or the workspace`;
  return file.fail([...path, 'trigger', 'source'], problem);
}

function resolveTrigger(context: Context, wanted: WantedRoutine): Trigger {
  const trigger = triggerOf(wanted.document.trigger);
  if (trigger.type !== 'subscription' || !wanted.source) return trigger;
  const { name, connectionId, subscriptionIds: ids } = sourceOf(context, wanted)!;
  const subscription_id = wanted.source.subscriptionId ?? (ids.length === 1 ? ids[0] : undefined);
  if (subscription_id && ids.includes(subscription_id))
    return Object.assign({}, trigger, { connection_id: connectionId, subscription_id });
  const problem =
    ids.length > 0
      ? `subscription_id must be one of ${ids.join(', ')}`
      : `"${name}" has no key yet; give the source a secret`;
  return context.file.fail([...wanted.path, 'trigger', 'subscription_id'], problem);
}

/** As JSON carries it, less the differences that mean nothing. */
function comparable(settings: Pick<Routine, 'trigger' | 'target'>): Record<string, unknown> {
  const { trigger } = settings;
  const parsed = parseJsonText(
    stringifyJson({
      ...settings,
      trigger:
        trigger.type === 'subscription'
          ? Object.assign({}, trigger, { event_types: trigger.event_types ?? null })
          : trigger,
    }),
  );
  return (parsed.ok && parsed.value) as Record<string, unknown>;
}

function made({ id, url, secret, target_secret }: BatchResult): Made {
  return { id, url: secret ? url : undefined, secret, target_secret };
}

/**
 * A setting that the file leaves out goes back to its default. A pause or a hold stays, since a person may have begun it
 * during an incident.
 */
export function planRoutine(context: Context, wanted: WantedRoutine, present: Routine | undefined): Step | undefined {
  const { path, name, document } = wanted;
  const given = Object.fromEntries(
    Object.entries(document).filter(([, value]) => value !== undefined && value !== null),
  ) as Pick<NewRoutine, keyof NewRoutine>;
  const givenTarget = targetOrDefault(document);
  const stored = present?.target;
  const target = targetToSend(context.file, [...path, 'target'], givenTarget, stored, context.resendSecrets);
  const problem = changeProblem(target, stored);
  if (problem) context.file.fail([...path, 'target'], problem);
  const settings = {
    ...DEFAULTS,
    ...(present && { active: present.active, hold: present.hold }),
    ...given,
    trigger: resolveTrigger(context, wanted),
    target: targetOf(target, stored),
  };
  const slip = typeSlip(present ?? {}, settings);
  if (slip) context.file.fail([...path, ...pathIn(slip)], slip);
  const whole: NewRoutine = Object.assign({}, settings, { target });
  if (!present) {
    const change: Change = { action: 'create', kind: 'routine', name };
    return { path, change, prepare: () => ({ writes: [{ operation: 'createRoutine', body: whole }], made }) };
  }

  const has = comparable(present);
  const fields: NonNullable<Change['fields']> = {};
  for (const [field, to] of Object.entries(comparable(settings))) {
    if (!isDeepStrictEqual(has[field], to)) fields[field] = { from: has[field], to };
  }
  const sent = Object.entries(secretsGiven(target)).flatMap(([setting, value]) => (value === null ? [] : setting));
  if (sent.length > 0) fields.target ??= { from: has.target, to: has.target, resent: sent };
  // A routine whose source was deleted reads as not active, which hides whether it is paused.
  if (present.source_deleted && fields.trigger && 'active' in given)
    fields.active = { from: false, to: settings.active };
  else if (present.source_deleted) delete fields.active;
  if (Object.keys(fields).length === 0) return undefined;
  const { routine_id } = present;
  const body: RoutineChange = Object.fromEntries(Object.entries(whole).filter(([field]) => field in fields));
  const source = sourceOf(context, wanted);
  if (source?.isNew) Object.assign(fields.trigger!.to as object, { connection_id: `the new source ${source.name}` });
  const loses = present.trigger.type === 'webhook' && fields.trigger ? 'its URL and secret' : undefined;
  return {
    path,
    change: { action: 'update', kind: 'routine', name, id: routine_id, fields, loses },
    prepare: () => ({ writes: [{ operation: 'changeRoutine', routine_id, body }], made }),
  };
}
