import { Injectable } from '@nestjs/common';
import { Broker, storeChunked, Stream } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { addTo, BATCH_BYTES, BatchSender, emptyBatch, type Outcome } from './batch-sender.js';
import type { Fact } from './facts.js';
import { BULK_SUBJECT, bulkIntakeStream } from './stream.js';

export interface BulkSubmission {
  /** Resolves when the bodies are no longer held in memory. */
  stored: Promise<unknown>;
  /** As from `Intake.submit`, for each fact. */
  outcomes: Promise<Outcome[]>;
}

/**
 * The second way into the ledger, for whatever would keep others waiting in INTAKE. It takes bodies of any size, and
 * evidence works through it beside INTAKE.
 */
@Injectable()
export class BulkIntake {
  readonly stream: Stream;
  private readonly sender: BatchSender;

  constructor(broker: Broker, { settings, lifetime }: ServiceContext) {
    const stream = (this.stream = new Stream(broker, bulkIntakeStream(settings)));
    this.sender = new BatchSender(stream, (frame, id) => storeChunked(stream, BULK_SUBJECT, id, frame), lifetime);
  }

  /** With `patienceMs`, it waits for verdicts as long as evidence is never silent for that long. */
  submit(items: readonly { fact: Fact; body: Buffer }[], patienceMs?: number): BulkSubmission {
    const stored: Promise<void>[] = [];
    let batch = emptyBatch();
    const send = (): void => {
      if (batch.facts.length > 0)
        stored.push(new Promise((onStored) => this.sender.send(batch, { patienceMs, onStored })));
      batch = emptyBatch();
    };
    const outcomes = items.map(({ fact, body }) => {
      const text = JSON.stringify(fact);
      if (batch.bytes + text.length + body.length > BATCH_BYTES) send();
      return addTo(batch, text, body);
    });
    send();
    return { stored: Promise.all(stored), outcomes: Promise.all(outcomes) };
  }
}
