import { Injectable } from '@nestjs/common';
import { Bodies, heldFrames, type SealedFrame, setAsideFrames } from '#libs/bodies';
import { Broker, Stream } from '#libs/jetstream';
import { bulkIntakeStream, type DeliveryFact, intakeStream } from '#libs/messages';
import { evidenceIdAt } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { until } from './erasures.js';

/** A delivery that is stored outside the ledger. */
export interface Unadmitted {
  id: string;
  /** If it was set aside, any field may be missing. */
  fact: DeliveryFact;
  body: Buffer;
}

/** Finds the deliveries that the archive does not have: those that are held, set aside, or still in INTAKE. */
@Injectable()
export class Finder {
  private readonly queues: Stream[];

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    broker: Broker,
    { settings }: ServiceContext,
  ) {
    this.queues = [intakeStream, bulkIntakeStream].map((spec) => new Stream(broker, spec(settings)));
  }

  /** Resolves once all that the work queues hold now has left them, and so is stored where it can be found. */
  async untilAdmitted(signal: AbortSignal): Promise<void> {
    for (const queue of this.queues) {
      const { lastSeq } = await queue.state();
      await until(signal, async () => {
        const { messages, firstSeq } = await queue.state();
        return messages === 0 || firstSeq > lastSeq;
      });
    }
  }

  async held(workspaceId: string, isWanted: (delivery: Unadmitted) => boolean): Promise<string[]> {
    return this.idsIn(heldFrames(this.database, workspaceId), workspaceId, isWanted);
  }

  async setAside(workspaceId: string, isWanted: (delivery: Unadmitted) => boolean): Promise<string[]> {
    return this.idsIn(setAsideFrames(this.database), workspaceId, isWanted);
  }

  private async idsIn(
    frames: AsyncIterable<SealedFrame>,
    workspaceId: string,
    isWanted: (delivery: Unadmitted) => boolean,
  ): Promise<string[]> {
    const ids: string[] = [];
    for await (const frame of frames) {
      const batch = await this.bodies.openIfIntact(frame.id, frame.key_id, frame.sealed);
      batch?.facts.forEach((fact, index) => {
        if (fact?.kind !== 'delivery' || fact.workspace_id !== workspaceId || fact.erased) return;
        const id = frame.id.startsWith('hld_') ? frame.id : evidenceIdAt(batch.id, index);
        if (isWanted({ id, fact, body: batch.bodies[index]! })) ids.push(id);
      });
    }
    return ids;
  }
}
