import { Injectable } from '@nestjs/common';
import type { Outcome } from '#libs/api/documents';
import { Bodies } from '#libs/bodies';
import { Snapshot } from '#libs/config';
import { placeOfRun, SECOND_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { Batcher } from '../queue/batcher.js';
import type { Changed } from '../queue/fragments.js';
import { PARCEL_LEASE_PREFIX } from '../queue/parcels.js';
import { isLimited } from '../queue/queue.js';
import { endedBefore, type Ending, renew, type Renewal, settle } from '../queue/settle.js';
import { Wakeups } from '../queue/wakeups.js';
import { Replies } from '../runs/replies.js';

const LEASE = /^[\w-]{1,64}$/;

/** Workers' outcomes. Those that arrive together share a statement and a sync. */
@Injectable()
export class Reports {
  private readonly renewals = new Batcher<Renewal>((renewals) => this.renew(renewals));
  private readonly endings = new Batcher<Ending>((endings) => this.end(endings));

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly replies: Replies,
    private readonly snapshot: Snapshot,
    private readonly wakeups: Wakeups,
  ) {}

  /** Says whether the lease was still the worker's. */
  async report(workspaceId: string, runId: string, { lease, status, detail, lease_s }: Outcome): Promise<boolean> {
    if (!LEASE.test(lease)) return false;
    if (status === 'running')
      return this.renewals.add({ workspaceId, runId, lease, leaseMs: lease_s ? lease_s * SECOND_MS : undefined });
    const reply = detail ? await this.replies.seal(runId, Buffer.from(detail)) : undefined;
    if (status === 'retrying') {
      const note = { status: 'expired', error: 'the worker gave the run back', reply } as const;
      return this.endings.add({ workspaceId, runId, lease, note, next: { run: 'retry', delayMs: 0 } });
    }
    return this.endings.add({ workspaceId, runId, lease, note: { status, reply }, next: { run: status } });
  }

  /** By its event, which outlasts the run's row: a deleted routine's worker must hear that its lease is lost. */
  async hasRun(workspaceId: string, runId: string): Promise<boolean> {
    const [stored] = await this.bodies.read([{ workspaceId, evidenceId: placeOfRun(runId).evidenceId }]);
    return stored !== undefined;
  }

  /** The first renewal of a parcel's lease unpacks it, which shows its runs as running. */
  private async renew(renewals: Renewal[]): Promise<Changed[]> {
    const renewed = await renew(this.database, renewals, 'live');
    if (renewals.some(({ lease }) => lease.startsWith(PARCEL_LEASE_PREFIX))) this.wakeups.call(renewed, 'revisions');
    return renewed;
  }

  private async end(endings: Ending[]): Promise<Changed[]> {
    const ended = await settle(this.database, endings, 'live');
    const makesRoom = ended.some(({ workspaceId, routineId }) => {
      const routine = this.snapshot.current?.workspaces.get(workspaceId)?.routines.get(routineId);
      return routine && isLimited(routine);
    });
    const givesBack = endings.some(({ next }) => next.run === 'retry');
    this.wakeups.call(ended, makesRoom || givesBack ? 'runs' : 'revisions');
    return ended.length === endings.length ? ended : ended.concat(await endedBefore(this.database, endings));
  }
}
