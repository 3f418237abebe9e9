import { Injectable } from '@nestjs/common';
import type { WorkspaceConfiguration } from '#libs/config';
import { type Actor, type Decision, refuse } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Outbox } from '#libs/postgres';
import { type Decide, EventStore } from './event-store.js';
import { SnapshotPublisher } from './snapshot-publisher.js';

/** Every change of configuration goes through here: it is decided, stored, and then published to the services. */
@Injectable()
export class Commands {
  constructor(
    private readonly store: EventStore,
    private readonly publisher: SnapshotPublisher,
    private readonly outbox: Outbox,
    private readonly context: ServiceContext,
  ) {}

  /** Resolves with the changed workspace, once every service has the change. */
  async run(
    who: { actor: Actor; workspace: { id: string } },
    decide: Decide,
  ): Promise<Decision<WorkspaceConfiguration>> {
    const decision = await this.store.execute(who.workspace.id, who.actor, decide);
    if (!decision.ok) return decision;
    try {
      await this.publisher.enforce();
      return decision;
    } catch (err) {
      this.context.logger.warn({ err }, 'a stored change could not be published');
      return refuse(
        'unavailable',
        'the change is saved, and takes effect when the broker and the database answer again',
      );
    } finally {
      this.outbox.wakeup.call();
    }
  }
}
