import { once } from 'node:events';
import { decodeJson, type Stream, StreamFullError } from '#libs/jetstream';
import { newStem } from '#libs/model';
import type { Lifetime } from '#libs/runtime';
import type { Verdict, Verdicts } from './facts.js';
import { encodeFrame } from './frame.js';

/** How many bytes of facts and bodies make a batch. A larger delivery is a batch by itself. */
export const BATCH_BYTES = 256 * 1024;

const VERDICT_TIMEOUT_MS = 2500;
const RETRY_MS = 100;
const MAX_PATIENCE_MS = 60_000;

/** Why there is no verdict. After `no_verdict`, the fact waits in INTAKE and is still admitted later. */
export type Unavailability = 'broker_down' | 'intake_full' | 'disk_full' | 'no_verdict';

export type Outcome = Verdict | { outcome: 'unavailable'; cause: Unavailability };

interface OutgoingBatch {
  /** As JSON texts. */
  facts: string[];
  bodies: Buffer[];
  /** One for each fact. Each is called once. */
  answers: ((outcome: Outcome) => void)[];
  bytes: number;
}

let lastBatchId = '';

/** Receipts and held deliveries sort by it, so it keeps the order of batches that are sent within one millisecond. */
function nextBatchId(): string {
  return (lastBatchId = newStem(Date.now(), lastBatchId));
}

export function emptyBatch(): OutgoingBatch {
  return { facts: [], bodies: [], answers: [], bytes: 0 };
}

export function addTo(batch: OutgoingBatch, factText: string, body: Buffer): Promise<Outcome> {
  batch.facts.push(factText);
  batch.bodies.push(body);
  batch.bytes += factText.length + body.length;
  return new Promise((resolve) => batch.answers.push(resolve));
}

interface SendOptions {
  /** Waits until no batch at all has had its verdicts for this long, in place of the usual time-out. */
  patienceMs?: number;
  /** With this, the batch lets go of its bodies once the broker has them, and says so, or why it has not. */
  onStored?: (failure?: Unavailability) => void;
}

/** A batch whose verdicts have not come. Storing it again is safe: evidence knows a batch that it has committed. */
interface Unanswered {
  store(): void;
  settle(outcomeAt: (index: number) => Outcome): void;
}

/** Stores batches in one of the queues that evidence reads, and waits for their verdicts. */
export class BatchSender {
  private readonly inbox: string;
  private readonly awaited = new Map<string, Unanswered>();
  private lastVerdictAtMs = -Infinity;

  constructor(
    private readonly stream: Stream,
    private readonly write: (frame: Buffer, batchId: string) => Promise<unknown>,
    lifetime: Lifetime,
  ) {
    const { broker } = stream;
    this.inbox = broker.newInbox();
    broker.subscribe(this.inbox, ({ data }) => {
      const { batch_id, verdicts } = decodeJson<Verdicts>(data);
      this.awaited.get(batch_id)?.settle((index) => verdicts[index]!);
      this.lastVerdictAtMs = performance.now();
    });
    // Evidence cannot start without the database, and the queue must be there all the same.
    lifetime.loop(`preparing ${stream.spec.name}`, async (signal) => {
      const link = await broker.link(signal);
      await stream.ensure('user');
      // The last connection may have taken a batch, or its verdicts, with it.
      for (const batch of this.awaited.values()) batch.store();
      if (!link.aborted) await once(link, 'abort');
    });
  }

  send({ facts, bodies, answers }: OutgoingBatch, { patienceMs, onStored }: SendOptions = {}): void {
    const [batchId, sentAtMs] = [nextBatchId(), performance.now()];
    let isStored = false;
    const letGo = (): void => {
      facts.length = bodies.length = 0;
      onStored?.();
    };
    const settle = (outcomeAt: (index: number) => Outcome): void => {
      if (!this.awaited.delete(batchId)) return;
      clearTimeout(timer);
      answers.forEach((answer, index) => answer(outcomeAt(index)));
      // A Map's outgrown tables keep their entries until a full collection, and these lead to every request.
      answers.length = 0;
      letGo();
    };
    const fail = (cause: Unavailability): void => {
      if (!isStored) onStored?.(cause);
      settle(() => ({ outcome: 'unavailable', cause }));
    };
    const expire = (): void => {
      const untilMs = Math.min(this.lastVerdictAtMs + (patienceMs ?? 0), sentAtMs + MAX_PATIENCE_MS);
      const leftMs = untilMs - performance.now();
      if (leftMs > 0) timer = setTimeout(expire, leftMs);
      else fail(isStored ? 'no_verdict' : 'broker_down');
    };
    let timer = setTimeout(expire, patienceMs ?? VERDICT_TIMEOUT_MS);
    const store = (): void => {
      if (!this.stream.broker.connected || facts.length === 0) return;
      this.write(encodeFrame(batchId, this.inbox, facts, bodies), batchId).then(
        () => {
          isStored = true;
          if (onStored) letGo();
        },
        (error: unknown) => {
          if (error instanceof StreamFullError) fail(error.isAtLimit ? 'intake_full' : 'disk_full');
          else setTimeout(store, RETRY_MS);
        },
      );
    };
    this.awaited.set(batchId, { store, settle });
    store();
  }
}
