import { isDeepStrictEqual } from 'node:util';
import { type Routine, type Sender, type Source, sourceSettingsOf } from '#libs/api';
import { definitionOf, type NewRoutine, type Trigger } from '#libs/api/documents';
import { isMadeByListen } from '../runs/listen-owner.js';
import { NEW_SOURCE_SETTINGS } from '#libs/client';
import type { Client } from '../shared/client.js';
import { targetEntry } from './targets.js';

/** What a file can describe. A routine that is only proposed is not part of it. */
export interface Present {
  senders: Sender[];
  sources: Source[];
  routines: Routine[];
}

export async function readPresent(client: Client): Promise<Present> {
  const [{ profiles: senders }, { sources }, { routines }] = await Promise.all([
    client.call('listSenders', {}),
    client.call('listSources', {}),
    client.call('listRoutines', {}),
  ]);
  return { senders, sources, routines: routines.filter(({ accepted }) => accepted) };
}

/** What a setting is when the file leaves it out. */
export const DEFAULTS = {
  event_type: null,
  filters: [],
  active: true,
  hold: false,
  owner: null,
  concurrency: null,
  order_by: null,
  delay_s: null,
  debounce: null,
  instruction: null,
  transform: null,
} satisfies Partial<NewRoutine>;

export function publicUrlOf({ subscriptions }: Source): string | undefined {
  return subscriptions[0]?.notification_url?.replace(/\/webhooks(\/[^/]+){3}$/, '');
}

function without(fields: object, defaults: Record<string, unknown>): object {
  return Object.fromEntries(
    Object.entries(fields).filter(
      ([name, value]) => value !== null && value !== undefined && !isDeepStrictEqual(value, defaults[name]),
    ),
  );
}

/** Names a variable for each secret, and never the same for two. */
function variableNamer(): (words: string) => { env: string } {
  const taken = new Set<string>();
  return (words) => {
    const stem = words
      .toUpperCase()
      .replace(/[^A-Z0-9]+/g, '_')
      .slice(-100)
      .replace(/^(?=\d)/, '_');
    let env = stem;
    for (let count = 2; taken.has(env); count++) env = `${stem}_${count}`;
    taken.add(env);
    return { env };
  };
}

function sharesName(item: { name: string }, all: { name: string }[]): boolean {
  return all.some((other) => other !== item && other.name === item.name);
}

function triggerEntry(trigger: Trigger, sources: Source[]): object | string {
  if (trigger.type === 'webhook' || trigger.type === 'alert') return trigger.type;
  if (trigger.type === 'schedule') return without(trigger, { timezone: 'UTC' });
  const { type, connection_id, subscription_id, event_types } = trigger;
  const source = sources.find((each) => each.connection_id === connection_id);
  // A routine outlives its subscription, and then has only the ids.
  if (!source?.subscriptions.some((each) => each.subscription_id === subscription_id)) return without(trigger, {});
  const which = source.subscriptions.length > 1 ? subscription_id : null;
  return without(
    { type, source: sharesName(source, sources) ? connection_id : source.name, subscription_id: which, event_types },
    {},
  );
}

/** The file that `apply` reads as no change. It has ids only where names are not enough. */
export function fileOf({ senders, sources, routines: all }: Present): object {
  const routines = all.filter((routine) => !isMadeByListen(routine));
  const variable = variableNamer();
  return {
    ...(senders.length > 0 && {
      senders: senders.map((sender) => ({ name: sender.provider, ...definitionOf(sender) })),
    }),
    sources: sources.map((source) => {
      const { name, broker, connector, upstream_connection_id } = source;
      const fields = {
        name,
        id: sharesName(source, sources) ? source.connection_id : null,
        vendor: broker ?? connector,
        connector: broker && connector,
        upstream_connection_id,
        secret: source.subscriptions.length > 0 ? variable(`${name} secret`) : null,
        public_url: publicUrlOf(source),
        ...sourceSettingsOf(source),
        catch_up: source.catch_up && { credential: variable(`${name} api token`), ...source.catch_up },
      };
      return without(fields, { ...NEW_SOURCE_SETTINGS });
    }),
    routines: routines.map((routine) => {
      const { name, event_type, filters, active, hold, owner, instruction, transform } = routine;
      const { concurrency, order_by, delay_s, debounce } = routine;
      const pacing = { concurrency, order_by, delay_s, debounce };
      const id = sharesName(routine, routines) ? routine.routine_id : null;
      const trigger = triggerEntry(routine.trigger, sources);
      const target = targetEntry(routine.target, (secret) => variable(`${name} ${secret}`));
      return without(
        { name, id, trigger, event_type, filters, active, hold, owner, target, ...pacing, instruction, transform },
        DEFAULTS,
      );
    }),
  };
}
