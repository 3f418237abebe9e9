import { Controller } from '@nestjs/common';
import type { Answer, HeldCount } from '#libs/api';
import { CountsQuery } from '#libs/api/documents';
import { JetStreamClient } from '#libs/jetstream';
import { HELD_COUNT } from '#libs/messages';
import { HOUR_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { Filters, type Member, Operation, Who } from '#libs/rest';
import { pause } from '#libs/runtime';
import { concernsOf } from './concerns.js';
import { forgetOldCounts, readCounts } from './counts.js';
import { readSigns } from './signs.js';

@Controller()
export class OverviewController {
  constructor(
    private readonly database: Database,
    private readonly evidence: JetStreamClient,
    private readonly context: ServiceContext,
  ) {
    context.lifetime.loop('removing old counts', async (signal) => {
      await forgetOldCounts(database, Date.now());
      await pause(HOUR_MS, signal);
    });
  }

  @Operation('readCounts')
  counts(@Who() { workspace }: Member, @Filters(CountsQuery) query: CountsQuery): Promise<Answer<'readCounts'>> {
    return readCounts(this.database, workspace.id, query.period ?? '24h', Date.now());
  }

  @Operation('listConcerns')
  async concerns(@Who() { workspace }: Member): Promise<Answer<'listConcerns'>> {
    const nowMs = Date.now();
    const [signs, held] = await Promise.all([
      readSigns(this.database, workspace.id, this.context.settings.unclaimedAfterS, nowMs),
      // The rest is worth saying while evidence is down.
      this.evidence.ask<HeldCount[]>(HELD_COUNT, { workspace_id: workspace.id }).catch(() => []),
    ]);
    return { concerns: concernsOf(workspace, { ...signs, held }, nowMs) };
  }
}
