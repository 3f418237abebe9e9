import { Injectable } from '@nestjs/common';
import { type DeliveryFact, Intake, type Outcome, RefusalCounter, type Unavailability } from '#libs/messages';
import type { Reply, Source } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type Counter, detailReply, RateLimiter, FairQuota } from '#libs/runtime';
import { repeatReply } from './answers.js';

const REFUSALS_A_MINUTE = 600;
const BURST_SECONDS = 10;
const USUAL_OUTCOMES = ['admitted', 'duplicate', 'signature_mismatch', 'body_too_large', 'set_aside'];

/**
 * What may wait for a verdict, in all workspaces together. It bounds memory, and also the queue that one workspace can
 * put in front of another's deliveries: evidence works through half of it in well under a second.
 */
const WAITING_BYTES = 32 * 2 ** 20;
const WEIGHT_BYTES = { request: 4096, delivery: 1024, match: 128 };

const UNAVAILABLE: Record<Unavailability | 'busy' | 'set_aside' | 'hold_full', string> = {
  hold_full: "the subscription's key has expired, and no more deliveries can be held; rotate it",
  broker_down: 'the message broker cannot be reached',
  intake_full: 'too many deliveries are waiting to be recorded',
  busy: 'the gateway is too busy',
  no_verdict: 'the delivery could not be recorded in time; sending it again is safe',
  set_aside: 'the delivery could not be processed, and was set aside',
};

const KEY_EXPIRED = 'the key that verified it has expired; the delivery is held until it is released';

const REPEATS = {
  duplicate: 'it repeats a delivery that was admitted',
  collision: 'it has the id of an admitted delivery but another body, or its body under another id',
};

/** One sender at one configured source. */
export interface Caller {
  workspaceId: string;
  source: Source;
  /** Names the source and the sender's address, for the limits. */
  key: string;
}

export interface Refusal {
  status: number;
  cause: string;
  /** In words, for the sender and for `refusals`. */
  detail: string;
  claimedId?: string | null;
  /** In place of the usual answer. */
  reply?: Reply;
}

export interface Delivery {
  fact: DeliveryFact;
  body: Buffer;
}

function weightOf(deliveries: readonly Delivery[]): number {
  let bytes = WEIGHT_BYTES.request;
  for (const { fact, body } of deliveries)
    bytes += WEIGHT_BYTES.delivery + fact.matches.length * WEIGHT_BYTES.match + (fact.query?.length ?? 0) + body.length;
  return bytes;
}

/** What every kind of source shares: the limits, counting what starts nothing, and the way into the ledger. */
@Injectable()
export class Admitter {
  private readonly outcomes: Counter;
  private readonly verified: RateLimiter;
  private readonly waiting = new FairQuota(WAITING_BYTES);
  /** While the database is down, what has no room to wait for a verdict waits only for the broker, and so is kept. */
  private readonly passing = new FairQuota(WAITING_BYTES);
  private readonly refused = new RateLimiter(REFUSALS_A_MINUTE / 60, REFUSALS_A_MINUTE);

  constructor(
    private readonly intake: Intake,
    private readonly counter: RefusalCounter,
    { settings, metrics }: ServiceContext,
  ) {
    this.outcomes = metrics.counter('hookwell_deliveries_total', USUAL_OUTCOMES);
    this.verified = new RateLimiter(settings.rateLimit, settings.rateLimit * BURST_SECONDS);
  }

  /** Refusals have a limit of their own, so that a stranger at a sender's address cannot use up its allowance. */
  refuse(caller: Caller, refusal: Refusal): Reply {
    const flooding = !this.refused.take(caller.key, performance.now());
    const reply = flooding
      ? detailReply(429, 'too many refused requests')
      : (refusal.reply ?? detailReply(refusal.status, refusal.detail));
    this.note(caller, { ...refusal, status: reply.status });
    return reply;
  }

  /** For an upload that was dropped to make room for newer ones. */
  shed(caller: Caller): Reply {
    const detail = 'the body was arriving too slowly while the gateway was busy';
    return this.refuse(caller, { status: 503, cause: 'slow_upload', detail });
  }

  /** Counts a request that started nothing, whatever it was answered. */
  note({ workspaceId, source }: Caller, refusal: Refusal & { original?: string }, times?: number): void {
    const { status, cause, detail, claimedId = null, original = null } = refusal;
    this.outcomes.add(cause, times);
    this.counter.count(
      workspaceId,
      source,
      cause,
      { status, detail, claimed_id: claimedId, original_evidence_id: original },
      times,
    );
  }

  /**
   * Takes one verified request. Unless it gives a refusal, every delivery or its original is committed. Where all of
   * them are repeats, it answers with `repeated` and names the first one's original.
   */
  async admit(
    caller: Caller,
    deliveries: readonly Delivery[],
    success: Reply,
    repeated: Reply = success,
  ): Promise<Reply> {
    const claimedId = deliveries[0]?.fact.delivery_id;
    const refuse = (status: number, cause: string, detail: string): Reply => {
      this.note(caller, { status, cause, detail, claimedId });
      return detailReply(status, detail);
    };
    if (!this.verified.take(caller.key, performance.now()))
      return refuse(429, 'rate_limited', 'too many requests from this address');
    if (deliveries.some(({ body }) => body.length > this.intake.maxBodyBytes)) {
      return refuse(413, 'body_too_large', "an event is larger than the broker's max_payload can carry");
    }
    const bytes = weightOf(deliveries);
    const room = this.takeRoom(caller.workspaceId, bytes);
    if (!room) return refuse(503, 'busy', UNAVAILABLE.busy);
    const until = room === this.waiting ? 'verdict' : 'stored';
    const outcomes = await Promise.all(deliveries.map(({ fact, body }) => this.intake.submit(fact, body, until)));
    room.giveBack(caller.workspaceId, bytes);
    const cause = this.settle(caller, deliveries, outcomes);
    if (cause) return refuse(503, cause, UNAVAILABLE[cause]);
    const [first] = outcomes;
    const allRepeat = first && 'original' in first && outcomes.every((each) => 'original' in each);
    return allRepeat ? repeatReply(repeated, first.original) : success;
  }

  private takeRoom(workspaceId: string, bytes: number): FairQuota | undefined {
    if (this.waiting.take(workspaceId, bytes)) return this.waiting;
    return this.intake.isStalled && this.passing.take(workspaceId, bytes) ? this.passing : undefined;
  }

  private settle(
    caller: Caller,
    deliveries: readonly Delivery[],
    outcomes: Outcome[],
  ): keyof typeof UNAVAILABLE | undefined {
    let failure: keyof typeof UNAVAILABLE | undefined;
    outcomes.forEach((each, index) => {
      if (each.outcome === 'unavailable') failure = each.cause;
      else if (each.outcome === 'set_aside' || each.outcome === 'hold_full') failure = each.outcome;
      else if (each.outcome === 'held' && deliveries[index]!.fact.held) {
        const claimedId = deliveries[index]!.fact.delivery_id;
        this.note(caller, { status: 200, cause: 'key_expired', detail: KEY_EXPIRED, claimedId });
      } else if (each.outcome === 'admitted' || each.outcome === 'held') this.outcomes.add(each.outcome);
      else {
        const claimedId = deliveries[index]?.fact.delivery_id;
        this.note(caller, {
          status: 200,
          cause: each.outcome,
          detail: REPEATS[each.outcome],
          claimedId,
          original: each.original,
        });
      }
    });
    return failure;
  }
}
