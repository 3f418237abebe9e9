import type { Routine } from '#libs/api';
import type { Connection } from '#libs/api/documents';
import { choose } from './choose.js';
import type { Client } from './client.js';

interface Place {
  connection_id?: string | null;
  routine_id?: string | null;
}

/** A workspace's sources and routines, to turn names into ids and back. */
export class Catalog {
  private readonly names = new Map<string, string>();

  constructor(
    readonly connections: Connection[],
    readonly routines: Routine[],
  ) {
    for (const { connection_id, name } of connections) this.names.set(connection_id, name);
    for (const { routine_id, name } of routines) this.names.set(routine_id, name);
  }

  static async read(client: Client): Promise<Catalog> {
    const [{ connections }, { routines }] = await Promise.all([
      client.call('listConnections', {}),
      client.call('listRoutines', {}),
    ]);
    return new Catalog(connections, routines);
  }

  routine(wanted: string): Routine {
    return choose('routine', wanted, this.routines, ({ routine_id, name }) => ({ id: routine_id, name }));
  }

  source(wanted: string): Connection {
    return choose('source', wanted, this.connections, ({ connection_id, name, connector }) => ({
      id: connection_id,
      name,
      alias: connector,
    }));
  }

  routineName({ routine_id }: Place): string | undefined {
    return this.nameOf(routine_id);
  }

  sourceName({ connection_id }: Place): string | undefined {
    return this.nameOf(connection_id);
  }

  /** What was deleted has only its id. */
  private nameOf(id: string | null | undefined): string | undefined {
    return id ? (this.names.get(id) ?? id) : undefined;
  }
}

/** An id is taken as it is, since a worker's token cannot list routines. */
export async function routineIdOf(client: Client, wanted: string | undefined): Promise<string | undefined> {
  if (wanted === undefined || wanted.startsWith('rtn_')) return wanted;
  return (await Catalog.read(client)).routine(wanted).routine_id;
}
