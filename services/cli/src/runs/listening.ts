import { hostname } from 'node:os';
import type { Routine } from '#libs/api';
import type { NewRoutine, Owner } from '#libs/api/documents';
import type { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { note, safe } from '../shared/output.js';
import { chooseSubscribed, listSubscribed, type Subscribed } from '../sources/subscriptions.js';
import { listenOwner, machineId } from './listen-owner.js';

type Selection = Pick<NewRoutine, 'trigger' | 'event_type' | 'filters'>;

export interface Listening {
  routineId: string;
  name: string;
}

/** A pull routine of this machine's own, so that listening takes nothing from the source's other routines. */
async function ownRoutine(
  client: Client,
  routines: Routine[],
  sourceId: string,
  title: string,
  selection: Selection,
): Promise<string> {
  const machine = machineId();
  const owner = listenOwner(machine, sourceId);
  const body = { ...selection, owner, target: { type: 'pull' } } as const;
  const ownedBy = ({ id }: Owner): Routine | undefined => routines.find((routine) => routine.owner?.id === id);
  // Version 0.1 knew a machine by its host name. The first to listen takes that routine over, with its waiting runs.
  const earlier = ownedBy(owner) ?? ownedBy(listenOwner(hostname(), sourceId));
  if (earlier) return (await client.call('changeRoutine', { routine_id: earlier.routine_id, body })).routine_id;
  const name = `${`Listening to ${title} on ${hostname()}`.slice(0, 190)} (${machine.slice(0, 4)})`;
  const { routine_id } = await client.call('createRoutine', { body: { name, ...body } });
  note(`Made the pull routine ${routine_id}. It keeps events for the next listen until you delete it.`);
  return routine_id;
}

async function toRoutine(client: Client, routines: Routine[], routine: Routine): Promise<Listening> {
  const { routine_id, name, trigger, target, event_type, filters } = routine;
  if (target.type === 'pull') return { routineId: routine_id, name };
  if (trigger.type === 'subscription') {
    return { name, routineId: await ownRoutine(client, routines, routine_id, name, { trigger, event_type, filters }) };
  }
  throw new CliError(
    `The events of "${safe(name)}" go to that routine alone, and its target is ${target.type}. Change the target to pull.`,
    EXIT.usage,
  );
}

/** A routine's id, else a subscription, else a routine's name: `add` gives its routine the source's name. */
export async function listeningTo(client: Client, source: string | undefined): Promise<Listening> {
  const [{ routines }, all] = await Promise.all([client.call('listRoutines', {}), listSubscribed(client)]);
  const byId = routines.find(({ routine_id }) => routine_id === source);
  if (byId) return toRoutine(client, routines, byId);
  let subscribed: Subscribed;
  try {
    subscribed = chooseSubscribed(all, source);
  } catch (error) {
    const [named, twin] = routines.filter(({ name }) => name.toLowerCase() === source?.toLowerCase());
    if (named && !twin) return toRoutine(client, routines, named);
    throw source?.startsWith('rtn_') ? new CliError(`There is no routine ${safe(source)}.`, EXIT.usage) : error;
  }
  const { connection_id, subscription_id } = subscribed.at;
  const { name } = subscribed.connection;
  const trigger = { type: 'subscription', connection_id, subscription_id } as const;
  const routineId = await ownRoutine(client, routines, `${connection_id}/${subscription_id}`, name, { trigger });
  return { routineId, name };
}
