import { Injectable } from '@nestjs/common';
import { type Delivery, type DeliveryFact, type Outcome, RefusalCounter, type Unavailability } from '#libs/messages';
import type { Reply, Source } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type Counter, detailReply, RateLimiter } from '#libs/runtime';
import { repeatReply } from './answers.js';
import { IntakeRouter } from './intake-router.js';

const REFUSALS_PER_MINUTE = 600;
const USUAL_OUTCOMES = ['admitted', 'duplicate', 'signature_mismatch', 'body_too_large', 'set_aside'];

const UNAVAILABLE: Record<Unavailability | 'busy' | 'set_aside' | 'hold_full', string> = {
  hold_full: "the subscription's key has expired, and no more deliveries can be held; rotate it",
  broker_down: 'the message broker cannot be reached',
  intake_full: 'too many deliveries are waiting to be recorded',
  disk_full: 'the message broker cannot write to its disk, which may be full',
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

/** What is still needed of a delivery once its body is on its way. */
type Submitted = Pick<DeliveryFact, 'delivery_id' | 'held'>;

/** What every kind of source shares: the limits, counting what starts nothing, and the way into the ledger. */
@Injectable()
export class Admitter {
  private readonly outcomes: Counter;
  private readonly verified: RateLimiter | undefined;
  private readonly refused = new RateLimiter(REFUSALS_PER_MINUTE / 60, REFUSALS_PER_MINUTE);

  constructor(
    private readonly router: IntakeRouter,
    private readonly counter: RefusalCounter,
    { settings, metrics }: ServiceContext,
  ) {
    this.outcomes = metrics.counter('hookwell_deliveries_total', USUAL_OUTCOMES);
    this.verified = RateLimiter.ofSetting(settings.rateLimit);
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
   * It is not `async`, which would keep a large body in memory until its verdict.
   */
  admit(
    caller: Caller,
    deliveries: readonly Delivery[],
    success: Reply,
    repeated: Reply = success,
    onStored?: () => void,
  ): Promise<Reply> {
    const submitted = deliveries.map(({ fact: { delivery_id, held } }) => ({ delivery_id, held }));
    const refuse = (status: number, cause: string, detail: string): Reply => {
      this.note(caller, { status, cause, detail, claimedId: submitted[0]?.delivery_id });
      return detailReply(status, detail);
    };
    if (this.verified && !this.verified.take(caller.key, performance.now()))
      return Promise.resolve(refuse(429, 'rate_limited', 'too many requests from this address'));
    const submission = this.router.submit(caller.workspaceId, deliveries, onStored);
    return Promise.resolve(submission).then((outcomes) => {
      if (typeof outcomes === 'string') return refuse(503, outcomes, UNAVAILABLE[outcomes]);
      const cause = this.settle(caller, submitted, outcomes);
      if (cause) return refuse(503, cause, UNAVAILABLE[cause]);
      const [first] = outcomes;
      const allRepeat = first && 'original' in first && outcomes.every((each) => 'original' in each);
      return allRepeat ? repeatReply(repeated, first.original) : success;
    });
  }

  private settle(
    caller: Caller,
    submitted: readonly Submitted[],
    outcomes: Outcome[],
  ): keyof typeof UNAVAILABLE | undefined {
    let failure: keyof typeof UNAVAILABLE | undefined;
    outcomes.forEach((each, index) => {
      if (each.outcome === 'unavailable') failure = each.cause;
      else if (each.outcome === 'set_aside' || each.outcome === 'hold_full') failure = each.outcome;
      else if (each.outcome === 'held' && submitted[index]!.held) {
        const claimedId = submitted[index]!.delivery_id;
        this.note(caller, { status: 200, cause: 'key_expired', detail: KEY_EXPIRED, claimedId });
      } else if (each.outcome === 'admitted' || each.outcome === 'held') this.outcomes.add(each.outcome);
      else {
        const claimedId = submitted[index]?.delivery_id;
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
