import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Broker, decodeJson } from '#libs/jetstream';
import { LEDGER_COMMITTED, LEDGER_MOVED, type LedgerEntry, movesOf, type Position, reportProgress } from '#libs/ledger';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { LedgerReader } from '../ledger/reader.js';
import { AuditChannel } from './audit-channel.js';
import { DeletedRoutines } from './deleted-routines.js';
import { ErasedRuns } from './erased-runs.js';
import { Publisher } from './publisher.js';
import { RunsChannel } from './runs-channel.js';

/** Runs the publishers of AUDIT and RUNS, and tells them of each commit. */
@Injectable()
export class Publishers implements OnApplicationBootstrap {
  private readonly publishers: Publisher[];

  constructor(
    audit: AuditChannel,
    runs: RunsChannel,
    deletedRoutines: DeletedRoutines,
    erasedRuns: ErasedRuns,
    ledger: LedgerReader,
    database: Database,
    private readonly broker: Broker,
    private readonly context: ServiceContext,
  ) {
    this.publishers = [
      new Publisher(audit, ledger, broker, database, context.logger),
      new Publisher(runs, ledger, broker, database, context.logger, deletedRoutines, erasedRuns),
    ];
    const readers = this.publishers.map(
      ({ stream, cursors }) => [stream.spec.name, () => cursors.positions()] as const,
    );
    reportProgress(context.metrics, ledger, Object.fromEntries(readers));
  }

  async onApplicationBootstrap(): Promise<void> {
    const { lifetime } = this.context;
    for (const publisher of this.publishers) {
      const { name } = publisher.stream.spec;
      await lifetime.persist(`preparing ${name}`, () => publisher.stream.ensure('owner'));
      lifetime.loop(`publishing to ${name}`, (signal) => publisher.run(signal));
    }
    this.broker.subscribe(LEDGER_MOVED, ({ data }) => {
      for (const head of decodeJson<Position[]>(data)) for (const { tail } of this.publishers) tail?.expect(head);
    });
  }

  /** Takes entries that this replica has just committed. */
  announce(entries: readonly LedgerEntry[]): void {
    if (entries.length === 0) return;
    for (const { tail } of this.publishers) tail?.offer(entries);
    this.context.neighbours.events.emit(LEDGER_COMMITTED, entries);
    this.broker.publish(LEDGER_MOVED, JSON.stringify([...movesOf(entries)]));
  }
}
