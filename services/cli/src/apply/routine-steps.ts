import { isDeepStrictEqual } from 'node:util';
import type { Routine, RoutineWithSecrets } from '#libs/api';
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

/** Called again when the step runs, by when a new source has its id. */
function resolveTrigger(context: Context, wanted: WantedRoutine): Trigger {
  const trigger = triggerOf(wanted.document.trigger);
  if (trigger.type !== 'subscription' || !wanted.source) return trigger;
  const { name, connectionId = `the new source ${name}`, subscriptionIds: ids } = sourceOf(context, wanted)!;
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

function madeOf({ routine_id, url, secret, target_secret }: RoutineWithSecrets): Made {
  return { id: routine_id, url: secret ? url : undefined, secret, target_secret };
}

/** The file is the whole truth about a routine: a setting that it leaves out goes back to its default. */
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
    ...given,
    trigger: resolveTrigger(context, wanted),
    target: targetOf(target, stored),
  };
  const slip = typeSlip(present ?? {}, settings);
  if (slip) context.file.fail([...path, ...pathIn(slip)], slip);
  const whole = (): NewRoutine => Object.assign({}, settings, { trigger: resolveTrigger(context, wanted), target });
  if (!present) {
    const change: Change = { action: 'create', kind: 'routine', name };
    return { path, change, run: async (client) => madeOf(await client.call('createRoutine', { body: whole() })) };
  }

  const has = comparable(present);
  const fields: NonNullable<Change['fields']> = {};
  for (const [field, to] of Object.entries(comparable(settings))) {
    if (!isDeepStrictEqual(has[field], to)) fields[field] = { from: has[field], to };
  }
  const sent = Object.entries(secretsGiven(target)).flatMap(([setting, value]) => (value === null ? [] : setting));
  if (sent.length > 0) fields.target ??= { from: has.target, to: has.target, resent: sent };
  // A routine whose source was deleted reads as not active, which hides whether it is paused.
  if (present.source_deleted && fields.trigger) fields.active = { from: false, to: settings.active };
  else if (present.source_deleted) delete fields.active;
  if (Object.keys(fields).length === 0) return undefined;
  const { routine_id } = present;
  const loses = present.trigger.type === 'webhook' && fields.trigger ? 'its URL and secret' : undefined;
  return {
    path,
    change: { action: 'update', kind: 'routine', name, id: routine_id, fields, loses },
    async run(client) {
      const body: RoutineChange = Object.fromEntries(Object.entries(whole()).filter(([field]) => field in fields));
      return madeOf(await client.call('changeRoutine', { routine_id, body }));
    },
  };
}
