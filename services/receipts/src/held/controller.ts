import { Controller, Param } from '@nestjs/common';
import type { Answer, HeldCount, HeldDelivery, HeldResult, InSubscription } from '#libs/api';
import { HeldSelection, PageQuery } from '#libs/api/documents';
import { subscriptionKey } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { HELD_COUNT, HELD_LIST, HELD_SETTLE, type HeldRange, type HeldStep } from '#libs/messages';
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

const STEP_DELIVERIES = 200;

function idAt(ms: number): string {
  return `hld_${stemFloor(ms)}`;
}

/** Evidence keeps what is held. Only counts and summaries come here, never a body. */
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
    await this.assertKnown(who, at);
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
    if (found(subscription, 'webhook subscription').current_key.not_after_ms <= Date.now()) {
      throw new Refused(refuse('conflict', "the subscription's key is still expired; rotate it first"));
    }
    return this.settle({ ...at, action: 'release', held_ids, actor: who.actor });
  }

  @Operation('discardHeld')
  async discard(
    @Who() who: Member,
    @Param() at: InSubscription,
    @Document(HeldSelection) { held_ids }: HeldSelection,
  ): Promise<HeldResult> {
    await this.assertKnown(who, at);
    return this.settle({ ...at, action: 'discard', held_ids, actor: who.actor });
  }

  /** What a deleted subscription held can still be listed and discarded. */
  private async assertKnown(who: Member, at: InSubscription): Promise<void> {
    const key = subscriptionKey(at.connection_id, at.subscription_id);
    if (who.workspace.subscriptions.has(key)) return;
    const { held } = await this.count(who);
    found(
      held.find((each) => subscriptionKey(each.connection_id, each.subscription_id) === key),
      'webhook subscription',
    );
  }

  /** Leaves what arrives meanwhile, so that it ends. */
  private async settle(asked: Omit<HeldStep, 'from' | 'below' | 'limit'>): Promise<HeldResult> {
    const step: HeldStep = { ...asked, from: idAt(0), below: idAt(Date.now() + 1), limit: STEP_DELIVERIES };
    const total = { count: 0, repeats: 0 };
    for (;;) {
      const { count, repeats } = await this.evidence.ask<HeldResult>(HELD_SETTLE, step);
      if (count === 0) return total;
      total.count += count;
      total.repeats += repeats;
    }
  }
}
