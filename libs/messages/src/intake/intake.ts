import { Injectable } from '@nestjs/common';
import { Broker, Overtaking, Stream } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { addTo, BATCH_BYTES, BatchSender, emptyBatch, type Outcome } from './batch-sender.js';
import type { Fact } from './facts.js';
import { NO_BODY } from './frame.js';
import { INTAKE_SUBJECT, intakeStream } from './stream.js';

/** The way into the ledger. Facts submitted in one turn of the event loop travel as one message; none waits for more. */
@Injectable()
export class Intake {
  readonly stream: Stream;
  private readonly sender: BatchSender;
  private batch = emptyBatch();

  constructor(broker: Broker, context: ServiceContext) {
    const stream = (this.stream = new Stream(broker, intakeStream(context.settings)));
    const store = (frame: Buffer): Promise<number> => stream.store(INTAKE_SUBJECT, frame);
    const overtaking = broker.isReplicated && new Overtaking();
    this.sender = new BatchSender(
      stream,
      overtaking ? (frame) => overtaking.watch(store(frame)) : store,
      context.lifetime,
    );
    // A broker whose stream hangs may still answer everything else.
    context.needs('INTAKE', () => stream.state().then(Boolean));
  }

  /**
   * Never rejects. `admitted`, `duplicate` and `collision` mean that the fact or its original is committed. The fact
   * and its body must fit in one message. The caller bounds how much it has waiting, and may give a fact as JSON text.
   */
  submit(fact: Fact | string, body: Buffer = NO_BODY): Promise<Outcome> {
    const text = typeof fact === 'string' ? fact : JSON.stringify(fact);
    if (this.batch.bytes + text.length + body.length > BATCH_BYTES) this.flush();
    if (this.batch.facts.length === 0) setImmediate(() => this.flush());
    return addTo(this.batch, text, body);
  }

  /** Sends what has been submitted, without waiting for the turn to end. */
  flush(): void {
    const { batch } = this;
    if (batch.facts.length === 0) return;
    this.batch = emptyBatch();
    this.sender.send(batch);
  }
}
