import { Controller, Param } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { In, type Repository } from 'typeorm';
import type { CatchUpResult, CatchUpStatus } from '#libs/api';
import { Snapshot } from '#libs/config';
import { OnRequest } from '#libs/jetstream';
import { CATCH_UP_PROBLEMS } from '#libs/messages';
import { type CatchUpFact, refuse, SECOND_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { found, type Member, Operation, Refused, Who } from '#libs/rest';
import { pause } from '#libs/runtime';
import { CatchUpRow } from './catch-up.entity.js';
import { Deliveries } from './github-deliveries.js';
import { type CatchUpSource, problemOf, sourcesOf } from './round.js';

/** Less than a proxy's usual time-out. */
const PATIENCE_MS = 25 * SECOND_MS;
const LOOK_EVERY_MS = 100;

const REQUEST = `
  INSERT INTO dispatch.catch_ups (connection_id, requested) VALUES ($1, 1)
  ON CONFLICT (connection_id) DO UPDATE SET requested = catch_ups.requested + 1 RETURNING requested, count`;

const NOT_SET_UP = refuse('conflict', 'the source does not catch up; set its catch_up first');

function sourceOf({ workspace }: Member, connectionId: string): CatchUpSource {
  const connection = found(workspace.connections.get(connectionId), 'connection');
  const source = sourcesOf(workspace).find((each) => each.connection === connection);
  if (!source) throw new Refused(NOT_SET_UP);
  return source;
}

@Controller()
export class CatchUpController {
  private readonly rows: Repository<CatchUpRow>;

  constructor(
    private readonly database: Database,
    private readonly snapshot: Snapshot,
    private readonly context: ServiceContext,
  ) {
    this.rows = database.orm.getRepository(CatchUpRow);
  }

  /** The leader runs the round, so a source never has two at once, whichever replica is asked. */
  @Operation('catchUp')
  async now(@Who() who: Member, @Param('connection_id') connection_id: string): Promise<CatchUpResult> {
    sourceOf(who, connection_id);
    const { signal } = this.context.lifetime;
    const [before] = await this.database.query<Pick<CatchUpRow, 'requested' | 'count'>>(REQUEST, [connection_id]);
    for (const deadlineMs = performance.now() + PATIENCE_MS; ;) {
      await pause(LOOK_EVERY_MS, signal);
      const row = await this.rows.findOneBy({ connection_id });
      if (!row) throw new Refused(NOT_SET_UP);
      const count = row.count - before!.count;
      if (row.served >= before!.requested) {
        const problem = row.ending?.problem;
        if (!problem) return { count };
        const code = problem.cause === 'refused' || problem.cause === 'paused' ? 'conflict' : 'unavailable';
        throw new Refused(refuse(code, `catching up stopped${count > 0 ? ` after ${count}` : ''}: ${problem.detail}`));
      }
      if (signal.aborted || performance.now() > deadlineMs) return { count, unfinished: true };
    }
  }

  @Operation('readCatchUp')
  async read(@Who() who: Member, @Param('connection_id') connection_id: string): Promise<CatchUpStatus> {
    const source = sourceOf(who, connection_id);
    const row = await this.rows.findOneBy({ connection_id });
    return {
      caught_up_at: row?.caught_up_at?.toISOString() ?? null,
      count: row?.count ?? 0,
      waiting: await new Deliveries(this.database, connection_id).countWaiting(),
      problem: problemOf(source, row?.ending),
    };
  }

  @OnRequest(CATCH_UP_PROBLEMS)
  async problems(@Payload() { workspace_id }: { workspace_id: string }): Promise<CatchUpFact[]> {
    const workspace = (await this.snapshot.soon())?.workspaces.get(workspace_id);
    if (!workspace) throw new Error('the configuration could not be read');
    const sources = new Map(sourcesOf(workspace).map((source) => [source.connection.connection_id, source]));
    const rows = await this.rows.findBy({ connection_id: In([...sources.keys()]) });
    return rows.flatMap(({ connection_id, ending }) => {
      const problem = problemOf(sources.get(connection_id)!, ending);
      return problem ? [{ connection_id, ...problem }] : [];
    });
  }
}
