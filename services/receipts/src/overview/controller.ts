import { Controller } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { CountsQuery } from '#libs/api/documents';
import { HOUR_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, Uptime } from '#libs/postgres';
import { Filters, type Member, Operation, Who } from '#libs/rest';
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
    return readCounts(this.database, workspace.id, query.period ?? '24h', Date.now());
  }
}
