import { Controller } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { CountsQuery } from '#libs/api/documents';
import { HOUR_MS, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, Uptime } from '#libs/postgres';
import { Filters, found, type Member, Operation, Refused, Who } from '#libs/rest';
import { pause } from '#libs/runtime';
import { forgetOldCounts, readCounts } from './counts.js';

@Controller()
export class OverviewController {
  constructor(
    private readonly database: Database,
    uptime: Uptime,
    context: ServiceContext,
  ) {
    context.lifetime.loop('removing old counts', async (signal) => {
      await forgetOldCounts(database, uptime);
      await pause(HOUR_MS, signal);
    });
  }

  @Operation('readCounts')
  counts(@Who() { workspace }: Member, @Filters(CountsQuery) query: CountsQuery): Promise<Answer<'readCounts'>> {
    const { connection_id, routine_id, period = '24h' } = query;
    if (connection_id && routine_id) throw new Refused(refuse('invalid', 'give connection_id or routine_id, not both'));
    if (connection_id) found(workspace.connections.get(connection_id), 'connection');
    if (routine_id) found(workspace.routines.get(routine_id), 'routine');
    const of = { workspaceId: workspace.id, subject: connection_id ?? routine_id };
    return readCounts(this.database, of, period, Date.now());
  }
}
