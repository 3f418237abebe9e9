import { Controller, Param } from '@nestjs/common';
import {
  type Answer,
  type HeldCount,
  type HeldDelivery,
  type HeldResult,
  type InSubscription,
  keyExpiryMs,
} from '#libs/api';
import { HeldSelection, PageQuery } from '#libs/api/documents';
import { subscriptionKey } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { HELD_COUNT, HELD_LIST, HELD_SETTLE, type HeldDecision, type HeldRange, type HeldStep } from '#libs/messages';
import { HELD_ID, refuse, stemFloor } from '#libs/model';
import {
  Document,
  Filters,
  found,
  type Member,
  Operation,
  orRefuse,
  pageOf,
  pageRange,
  Refused,
  Who,
} from '#libs/rest';

/** A step may move a body of 32 MiB, after other holds' steps. */
const STEP_TIMEOUT_MS = 30_000;

function idAt(ms: number): string {
  return `hld_${stemFloor(ms)}`;
}

/** The REST routes for held deliveries, which evidence stores. Only counts and summaries pass here, never a body. */
@Controller()
export class HeldController {
  constructor(private readonly evidence: JetStreamClient) {}

  @Operation('countHeld')
  async count(@Who() { workspace }: Member): Promise<Answer<'countHeld'>> {
    return { held: await this.evidence.ask<HeldCount[]>(HELD_COUNT, { workspace_id: workspace.id }) };
  }

  @Operation('listHeld')
  async list(
    @Who() who: Member,
    @Param() at: InSubscription,
    @Filters(PageQuery) query: PageQuery,
  ): Promise<Answer<'listHeld'>> {
    const { limit, below, beforeMs = Infinity, sinceMs = 0 } = orRefuse(pageRange(query, HELD_ID));
    await this.countAt(who, at);
    const [belowId] = [idAt(beforeMs), ...(below ? [below.id] : [])].sort();
    const range: HeldRange = { ...at, from: idAt(sinceMs), below: belowId!, limit: limit + 1 };
    const listed = await this.evidence.ask<HeldDelivery[]>(HELD_LIST, range);
    const { rows, ...page } = pageOf(listed, limit, (delivery) => delivery.held_id);
    return { deliveries: rows, ...page };
  }

  @Operation('releaseHeld')
  release(
    @Who() who: Member,
    @Param() at: InSubscription,
    @Document(HeldSelection) { held_ids }: HeldSelection,
  ): Promise<HeldResult> {
    const subscription = who.workspace.subscriptions.get(subscriptionKey(at.connection_id, at.subscription_id));
    const connection = who.workspace.connections.get(at.connection_id);
    if (subscription && connection && keyExpiryMs(connection, subscription.current_key.not_after_ms) <= Date.now()) {
      const detail =
        "the subscription's key is still expired; first rotate it, or set the source's key_policy to renew";
      throw new Refused(refuse('conflict', detail));
    }
    return this.settle(who, at, { action: 'release', held_ids, actor: who.actor });
  }

  @Operation('discardHeld')
  discard(
    @Who() who: Member,
    @Param() at: InSubscription,
    @Document(HeldSelection) { held_ids }: HeldSelection,
  ): Promise<HeldResult> {
    return this.settle(who, at, { action: 'discard', held_ids, actor: who.actor });
  }

  /** How many it holds. A deleted subscription is found for as long as it holds any. */
  private async countAt(who: Member, at: InSubscription): Promise<number> {
    const key = subscriptionKey(at.connection_id, at.subscription_id);
    const { held } = await this.count(who);
    const hold = held.find((each) => subscriptionKey(each.connection_id, each.subscription_id) === key);
    found(hold ?? who.workspace.subscriptions.get(key), 'webhook subscription');
    return hold?.count ?? 0;
  }

  /** Stops after as many as were held at its start, so that it ends while deliveries keep arriving. */
  private async settle(who: Member, at: InSubscription, decision: HeldDecision): Promise<HeldResult> {
    const take = (step: HeldStep): Promise<HeldResult> =>
      this.evidence.askWithin<HeldResult>(STEP_TIMEOUT_MS, HELD_SETTLE, step);
    const held = await this.countAt(who, at);
    const name = who.workspace.connections.get(at.connection_id)?.name;
    const total = { count: 0, repeats: 0 };
    while (total.count < held) {
      const { count, repeats } = await take({ ...at, ...decision, name });
      if (count === 0) break;
      total.count += count;
      total.repeats += repeats;
    }
    await take({ ...at, action: 'resume' });
    return total;
  }
}
