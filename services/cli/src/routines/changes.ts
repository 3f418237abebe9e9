import type { Routine } from '#libs/api';
import type { GivenTrigger, RoutineChange } from '#libs/api/documents';
import type { Client } from '../shared/client.js';
import { misuse } from '../shared/failure.js';
import { readTextFile } from '../shared/text-file.js';
import { chooseSubscribed, listSubscribed } from '../sources/subscriptions.js';
import { CLEARED, type SettingOptions } from './options.js';
import { targetFrom } from './target-options.js';

/** Of an instruction or a transform. */
const MAX_TEXT_BYTES = 400_000;

export function readTransform(path: string): Promise<string> {
  return readTextFile(path, MAX_TEXT_BYTES);
}

function given<Fields extends object>(fields: Fields): Partial<Fields> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;
}

function cleared({ clear = [] }: SettingOptions): object {
  return Object.fromEntries(clear.flatMap((name) => CLEARED[name] ?? []).map((field) => [field, null]));
}

async function triggerOf(client: Client, options: SettingOptions, stored?: Routine): Promise<GivenTrigger> {
  const { source, cron, timezone } = options;
  if (source !== undefined) {
    const { connection_id, subscription_id } = chooseSubscribed(await listSubscribed(client), source).at;
    const event_types = stored?.trigger.type === 'subscription' ? stored.trigger.event_types : undefined;
    return { type: 'subscription', connection_id, subscription_id, event_types };
  }
  if (options.webhook || options.alerts) return { type: options.webhook ? 'webhook' : 'alert' };
  const schedule = stored?.trigger.type === 'schedule' ? stored.trigger : undefined;
  if (cron !== undefined) return { type: 'schedule', cron, timezone: timezone ?? schedule?.timezone };
  if (schedule && timezone !== undefined) return { ...schedule, timezone };
  return stored?.trigger ?? { type: 'webhook' };
}

/** A source's types are a list in the trigger. Any other routine has one type. */
async function whenOf(client: Client, options: SettingOptions, stored?: Routine): Promise<RoutineChange> {
  let trigger = await triggerOf(client, options, stored);
  if (options.timezone !== undefined && trigger.type !== 'schedule') misuse('--timezone needs --cron.');
  const types = options.type ?? (options.clear?.includes('type') ? null : undefined);
  let event_type: string | null | undefined;
  if (types !== undefined && trigger.type === 'subscription') {
    [trigger, event_type] = [Object.assign({}, trigger, { event_types: types }), null];
  } else if (types && types.length > 1) misuse('Only a routine on a source can take several types.');
  else event_type = types && types[0];
  return { trigger: trigger === stored?.trigger ? undefined : trigger, event_type };
}

/** Either option alone keeps the other's stored value. */
function debounceOf({ debounce, debounceBy, clear }: SettingOptions, stored?: Routine): RoutineChange['debounce'] {
  if (debounce === undefined && debounceBy === undefined) return undefined;
  const kept = clear?.includes('debounce') ? undefined : stored?.debounce;
  return { wait_s: debounce ?? kept?.wait_s ?? misuse('--debounce-by needs --debounce.'), by: debounceBy ?? kept?.by };
}

/** The fields that the options give, for a new routine or a stored one. */
export async function changesOf(client: Client, options: SettingOptions, stored?: Routine): Promise<RoutineChange> {
  const { name, agent, channel, instructionFile: file } = options;
  const owner = agent ?? channel;
  const changes: RoutineChange = {
    name,
    filters: options.filter,
    instruction: file === undefined ? options.instruction : await readTextFile(file, MAX_TEXT_BYTES),
    owner: owner === undefined ? undefined : { type: agent === undefined ? 'channel' : 'agent', id: owner },
    target: await targetFrom({ ...options }, stored?.target),
    transform: options.transform === undefined ? undefined : await readTransform(options.transform),
    concurrency: options.concurrency,
    order_by: options.orderBy,
    delay_s: options.delay,
    debounce: debounceOf(options, stored),
  };
  return { ...cleared(options), ...given(changes), ...given(await whenOf(client, options, stored)) };
}
