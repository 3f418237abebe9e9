import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Broker, decodeJson, Stream, StreamFullError } from '#libs/jetstream';
import { newStem } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import type { Fact, Verdict, Verdicts } from './facts.js';
import { encodeFrame, NO_BODY } from './frame.js';
import { INTAKE_SUBJECT, intakeStream } from './stream.js';

const VERDICT_TIMEOUT_MS = 2500;
const BATCH_BYTES = 256 * 1024;
const RETRY_MS = 100;
const STALL_MS = 500;

/** What a message needs beside the body: a fact with its matches on INTAKE, or the headers on RUNS. */
const ENVELOPE_BYTES = 64 * 1024;

/** Why there is no verdict. After `no_verdict`, the fact waits in INTAKE and is still admitted later. */
export type Unavailability = 'broker_down' | 'intake_full' | 'no_verdict';

export type Outcome = Verdict | { outcome: 'unavailable'; cause: Unavailability };

/** What a submission waits for. One that waits only until it is `stored` gets `no_verdict` then. */
type Until = 'verdict' | 'stored';

interface Gathering {
  facts: string[];
  bodies: Buffer[];
  bytes: number;
  answers: ((outcome: Outcome) => void)[];
  until: Until;
}

/** A batch whose verdicts have not come. Storing it again is safe: evidence knows a batch that it has committed. */
interface Unanswered {
  store(): void;
  settle(outcomeAt: (index: number) => Outcome): void;
}

function emptyGathering(): Gathering {
  return { facts: [], bodies: [], bytes: 0, answers: [], until: 'verdict' };
}

/** The way into the ledger. Facts submitted in one turn of the event loop travel as one message; none waits for more. */
@Injectable()
export class Intake {
  private readonly stream: Stream;
  private readonly inbox: string;
  private readonly awaited = new Map<string, Unanswered>();
  private gathering = emptyGathering();
  private unansweredSinceMs = Infinity;

  constructor(
    private readonly broker: Broker,
    context: ServiceContext,
  ) {
    this.stream = new Stream(broker, intakeStream(context.settings));
    this.inbox = broker.newInbox();
    broker.subscribe(this.inbox, ({ data }) => {
      const { batch_id, verdicts } = decodeJson<Verdicts>(data);
      this.awaited.get(batch_id)?.settle((index) => verdicts[index]!);
      this.unansweredSinceMs = this.awaited.size > 0 ? performance.now() : Infinity;
    });
    // A broker whose stream hangs may still answer everything else.
    context.needs('INTAKE', () => this.stream.state().then(Boolean));
    // Evidence cannot start without the database, and the queue must be there all the same.
    context.lifetime.loop('preparing INTAKE', async (signal) => {
      const link = await broker.link(signal);
      await this.stream.ensure('user');
      // The last connection may have taken a batch, or its verdicts, with it.
      for (const batch of this.awaited.values()) batch.store();
      if (!link.aborted) await once(link, 'abort');
    });
  }

  /** The largest body that the broker can carry. */
  get maxBodyBytes(): number {
    return this.broker.maxPayloadBytes - ENVELOPE_BYTES;
  }

  /** Whether evidence has stopped answering, as opposed to being busy. */
  get isStalled(): boolean {
    return performance.now() - this.unansweredSinceMs > STALL_MS;
  }

  /**
   * Never rejects. `admitted`, `duplicate` and `collision` mean that the fact or its original is committed.
   * The caller bounds how much it has waiting, and may give a fact as its JSON text.
   */
  submit(fact: Fact | string, body: Buffer = NO_BODY, until: Until = 'verdict'): Promise<Outcome> {
    const text = typeof fact === 'string' ? fact : JSON.stringify(fact);
    const bytes = text.length + body.length;
    if (this.gathering.bytes + bytes > BATCH_BYTES || this.gathering.until !== until) this.send();
    const { gathering } = this;
    gathering.until = until;
    if (gathering.facts.push(text) === 1) setImmediate(() => this.send());
    gathering.bodies.push(body);
    gathering.bytes += bytes;
    return new Promise((resolve) => gathering.answers.push(resolve));
  }

  private send(): void {
    const { facts, bodies, answers, until } = this.gathering;
    if (facts.length === 0) return;
    this.gathering = emptyGathering();
    const batchId = newStem(Date.now());
    const settle = (outcomeAt: (index: number) => Outcome): void => {
      if (!this.awaited.delete(batchId)) return;
      clearTimeout(timer);
      answers.forEach((answer, index) => answer(outcomeAt(index)));
      // A Map's outgrown tables keep their entries until a full collection, and these lead to every request.
      facts.length = bodies.length = answers.length = 0;
    };
    const fail = (cause: Unavailability): void => settle(() => ({ outcome: 'unavailable', cause }));
    let isStored = false;
    const timer = setTimeout(() => fail(isStored ? 'no_verdict' : 'broker_down'), VERDICT_TIMEOUT_MS);
    const store = (): void => {
      if (!this.broker.connected || !this.awaited.has(batchId)) return;
      this.stream.store(INTAKE_SUBJECT, encodeFrame(batchId, this.inbox, facts, bodies)).then(
        () => (until === 'stored' ? fail('no_verdict') : (isStored = true)),
        (error: unknown) => (error instanceof StreamFullError ? fail('intake_full') : setTimeout(store, RETRY_MS)),
      );
    };
    this.awaited.set(batchId, { store, settle });
    this.unansweredSinceMs = Math.min(this.unansweredSinceMs, performance.now());
    store();
  }
}
