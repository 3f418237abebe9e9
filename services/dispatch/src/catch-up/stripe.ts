import { Injectable } from '@nestjs/common';
import { CLOCK_ALLOWANCE_MS, type HeldCount } from '#libs/api';
import { Snapshot, sortedBy, type WorkspaceConfiguration } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { BulkIntake, type Delivery, deliveryOf, HELD_COUNT, RefusalCounter, setMatches } from '#libs/messages';
import { compileGlob, keyExpiryMs, listensTo, MINUTE_MS, SECOND_MS } from '#libs/model';
import { matchInThread } from '#libs/runtime';
import { readFetched } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { Received } from './received.js';
import { OVERLAP_MS, type Round } from './round.js';
import { eventsSince, PAGE_SIZE, readPage, type StripeEvent } from './stripe-events.js';
import { Stopped } from './vendor-api.js';

/** A round that nothing prompted leaves events this young to their webhooks, which are signed and on their way. */
const ON_ITS_WAY_MS = MINUTE_MS;

const VERDICT_PATIENCE_MS = 10 * SECOND_MS;

/** Fetches the events that a source lacks from Stripe's list, and admits them in the order of their creation. */
@Injectable()
export class StripeCatchUp {
  readonly title = 'Stripe';

  constructor(
    private readonly received: Received,
    private readonly intake: BulkIntake,
    private readonly refusals: RefusalCounter,
    private readonly client: JetStreamClient,
    private readonly snapshot: Snapshot,
  ) {}

  async run(round: Round): Promise<void> {
    const { connection_id, created_at } = round.connection;
    // In this order, so that what was released from a hold is in the history.
    const isHolding = await this.isHolding(round);
    const history = await this.received.update(round);
    if (isHolding) throw new Stopped('paused', "it waits until the source's key is valid and nothing is held");
    const receivers = new Map(history.types);
    const types = round.settings.event_types ?? [...receivers.keys()];
    // Nothing is wanted yet, but one request shows whether Stripe takes the token.
    if (types.length === 0) {
      await readPage(round.api, [['limit', '1']]);
      return;
    }
    // Stripe lists the whole account's events. Those from before the source went to another endpoint, or to none.
    const floorMs = Math.max(Date.parse(created_at) - CLOCK_ALLOWANCE_MS, history.knownFromMs);
    const patterns = types.map((type) => compileGlob(type, '*'));
    let readToMs = round.position?.readToMs ?? 0;

    for await (const { events, hasMore, atMs } of eventsSince(
      round.api,
      Math.max(floorMs, readToMs - OVERLAP_MS),
      types,
    )) {
      const untilMs = round.trigger === 'timer' ? atMs - ON_ITS_WAY_MS : Infinity;
      const wanted = events.filter(
        ({ type, createdMs }) => createdMs >= floorMs && createdMs <= untilMs && patterns.some((fits) => fits(type)),
      );
      await this.admit(round, await this.received.lacking(connection_id, wanted), receivers);
      readToMs = Math.max(readToMs, hasMore ? Math.min(events.at(-1)!.createdMs, atMs) : atMs);
      await round.savePosition({ readToMs });
      if (!hasMore) await this.received.forgetOld(connection_id, atMs);
    }
  }

  /** What is held is not in the ledger yet, and a person decides about it. A fetched copy must not decide for them. */
  private async isHolding(round: Round): Promise<boolean> {
    const { connection, workspaceId } = round;
    const subscriptions = (await this.workspaceOf(round)).subscriptionsOf(connection.connection_id);
    if (subscriptions.length === 0) return true;
    if (subscriptions.every(({ current_key }) => keyExpiryMs(connection, current_key.not_after_ms) <= Date.now()))
      return true;
    const holds = await this.client.askAny<HeldCount[]>(HELD_COUNT, { workspace_id: workspaceId });
    return holds.some(({ connection_id }) => connection_id === connection.connection_id);
  }

  private async admit(round: Round, events: StripeEvent[], receivers: ReadonlyMap<string, string>): Promise<void> {
    if (events.length === 0) return;
    const workspace = await this.workspaceOf(round);
    const deliveries = events.flatMap((event) => this.deliveriesOf(workspace, round, event, receivers.get(event.type)));
    for (const { fact, unmatched } of deliveries) {
      if (!unmatched) continue;
      const [matches] = await matchInThread(workspace.id, { routines: unmatched.routines, events: [unmatched.event] });
      setMatches(fact, matches!);
    }
    const outcomes = await this.intake.submit(deliveries, VERDICT_PATIENCE_MS).outcomes;
    await round.count(outcomes.filter(({ outcome }) => outcome === 'admitted').length);
    if (outcomes.some(({ outcome }) => outcome === 'unavailable' || outcome === 'hold_full'))
      throw new Stopped('failed', 'the fetched events could not be recorded');
  }

  /** An event goes to the subscription that receives its type, where Stripe's own retry will be a repeat. */
  private deliveriesOf(
    workspace: WorkspaceConfiguration,
    { connection: { connection_id } }: Round,
    { id, body }: StripeEvent,
    receiverId: string | undefined,
  ): Delivery[] {
    const connection = workspace.connections.get(connection_id);
    const subscriptions = sortedBy('subscription_id', workspace.subscriptionsOf(connection_id));
    const subscription = subscriptions.find((each) => each.subscription_id === receiverId) ?? subscriptions[0];
    if (!connection || !subscription) throw new Stopped('paused', 'the source has no subscription');
    const { subscription_id, signature_profile } = subscription;
    const source = { connection_id, subscription_id, routine_id: null };
    if (body.length > (connection.max_body_bytes ?? Infinity)) {
      const detail = `a fetched event is larger than this source's max_body_bytes, ${connection.max_body_bytes}`;
      const sample = { status: 413, detail, claimed_id: id.slice(0, 255), original_evidence_id: null };
      this.refusals.count(workspace.id, source, 'body_too_large', sample);
      return [];
    }
    const routines = sortedBy('routine_id', workspace.routines.values()).filter((each) =>
      listensTo(each, subscription),
    );
    const proof = { signature_profile, key_version: null, trust: 'fetched' } as const;
    return readFetched(findProfile(signature_profile)!, body).map((event) =>
      deliveryOf({ workspaceId: workspace.id, source }, proof, event, routines, connection.keep_bodies, PAGE_SIZE),
    );
  }

  /** As it is now: a round may outlast a change of its routines. */
  private async workspaceOf({ workspaceId }: Round): Promise<WorkspaceConfiguration> {
    const workspace = (await this.snapshot.soon())?.workspaces.get(workspaceId);
    if (!workspace) throw new Stopped('failed', 'the configuration could not be read');
    return workspace;
  }
}
