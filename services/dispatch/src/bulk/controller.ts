import { Controller } from '@nestjs/common';
import type { Counted } from '#libs/api';
import { Backfill, RunSelection } from '#libs/api/documents';
import { Document, type Member, Operation, Who } from '#libs/rest';
import { Bulk } from './bulk.js';

@Controller()
export class BulkController {
  constructor(private readonly bulk: Bulk) {}

  @Operation('retryRuns')
  retry(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.bulk.retry(who.workspace, selection);
  }

  @Operation('cancelRuns')
  cancel(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.bulk.cancel(who.workspace, selection);
  }

  @Operation('replayRuns')
  replay(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.bulk.replay(who.workspace, selection);
  }

  @Operation('backfillRuns')
  backfill(@Who() who: Member, @Document(Backfill) request: Backfill): Promise<Counted> {
    return this.bulk.backfill(who.workspace, request);
  }
}
