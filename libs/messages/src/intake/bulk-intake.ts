import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Broker, storeChunked, Stream } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { addTo, BATCH_BYTES, BatchSender, emptyBatch, type Outcome, type Unavailability } from './batch-sender.js';
import type { Fact } from './facts.js';
import { BULK_SUBJECT, bulkIntakeStream } from './stream.js';

type Item = { fact: Fact; body: Buffer };
type Items = readonly Item[];

/** What has been submitted in one turn of the event loop. */
interface Turn {
  items: Item[];
  stored: Promise<Promise<Outcome>[]>;
}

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
  private turn: Turn | undefined;

  constructor(broker: Broker, { settings, lifetime }: ServiceContext) {
    const stream = (this.stream = new Stream(broker, bulkIntakeStream(settings)));
    this.sender = new BatchSender(stream, (frame, id) => storeChunked(stream, BULK_SUBJECT, id, frame), lifetime);
  }

  /** With `patienceMs`, it waits for verdicts as long as evidence is never silent for that long. */
  submit(items: Items, patienceMs?: number): BulkSubmission {
    const stored = this.store(items, patienceMs);
    return { stored, outcomes: stored.then((outcomes) => Promise.all(outcomes)) };
  }

  /** For small requests. Those of one turn of the event loop share frames, since a frame costs far more than an event. */
  submitWithOthers(items: Items): BulkSubmission {
    const turn = (this.turn ??= this.newTurn());
    const [start, end] = [turn.items.length, turn.items.push(...items)];
    return { stored: turn.stored, outcomes: turn.stored.then((all) => Promise.all(all.slice(start, end))) };
  }

  private newTurn(): Turn {
    const items: Item[] = [];
    const stored = setImmediate().then(() => {
      this.turn = undefined;
      return this.store(items.splice(0), undefined);
    });
    return { items, stored };
  }

  /** A batch at a time, so that the event loop and the connection to the broker serve others in between. */
  private async store(items: Items, patienceMs: number | undefined): Promise<Promise<Outcome>[]> {
    const outcomes: Promise<Outcome>[] = [];
    let batch = emptyBatch();
    const send = (): Promise<Unavailability | undefined> =>
      new Promise((onStored) => this.sender.send(batch, { patienceMs, onStored }));
    for (const { fact, body } of items) {
      const text = JSON.stringify(fact);
      if (batch.bytes > 0 && batch.bytes + text.length + body.length > BATCH_BYTES) {
        const cause = await send();
        if (cause)
          return items.map((_, index) => outcomes[index] ?? Promise.resolve({ outcome: 'unavailable', cause }));
        batch = emptyBatch();
      }
      outcomes.push(addTo(batch, text, body));
    }
    if (batch.bytes > 0) await send();
    return outcomes;
  }
}
