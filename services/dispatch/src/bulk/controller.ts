import { Controller } from '@nestjs/common';
import type { Counted } from '#libs/api';
import { type AuditAction, Backfill, RunSelection } from '#libs/api/documents';
import { Document, type Member, Operation, Who } from '#libs/rest';
import { AuditTrail, selectionOf } from '../audit/audit-trail.js';
import { Bulk } from './bulk.js';

@Controller()
export class BulkController {
  constructor(
    private readonly bulk: Bulk,
    private readonly audit: AuditTrail,
  ) {}

  @Operation('retryRuns')
  retry(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.audited(who, 'runs.retry', selection, () => this.bulk.retry(who.workspace, selection));
  }

  @Operation('cancelRuns')
  cancel(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.audited(who, 'runs.cancel', selection, () => this.bulk.cancel(who.workspace, selection));
  }

  @Operation('replayRuns')
  replay(@Who() who: Member, @Document(RunSelection) selection: RunSelection): Promise<Counted> {
    return this.audited(who, 'runs.replay', selection, () => this.bulk.replay(who.workspace, selection));
  }

  @Operation('backfillRuns')
  backfill(@Who() who: Member, @Document(Backfill) request: Backfill): Promise<Counted> {
    return this.audited(who, 'runs.backfill', request, () => this.bulk.backfill(who.workspace, request));
  }

  private audited(
    who: Member,
    action: AuditAction,
    request: Pick<RunSelection, 'routine_id' | 'connection_id' | 'dry_run'>,
    work: () => Promise<Counted>,
  ): Promise<Counted> {
    if (request.dry_run) return work();
    return this.audit.recordCounted(who, { action, ...subjectOf(who, request), selection: selectionOf(request) }, work);
  }
}

/** The routine and the source that a request names, where they exist. */
function subjectOf(
  { workspace }: Member,
  request: Pick<RunSelection, 'routine_id' | 'connection_id'>,
): { routine_id?: string; connection_id?: string } {
  return {
    routine_id: workspace.routines.get(request.routine_id ?? '')?.routine_id,
    connection_id: workspace.connections.get(request.connection_id ?? '')?.connection_id,
  };
}
