import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { MoreThan, Not } from 'typeorm';
import type { Answer, HeldCount, RefusalSample } from '#libs/api';
import { Snapshot, subscriptionKey, type WorkspaceConfiguration } from '#libs/config';
import { JetStreamClient, OnRequest } from '#libs/jetstream';
import { SUBSCRIBER_LAGS } from '#libs/ledger';
import { ATTENTION_FACTS, CATCH_UP_PROBLEMS, GATEWAY_UPTIME, HELD_COUNT } from '#libs/messages';
import { type AttentionFacts, type CatchUpFact, concernsOf, HOUR_MS, SECOND_MS, type SubscriberLag } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { type Member, Operation, Who } from '#libs/rest';
import { serverDisks } from '#libs/runtime';
import { readRebuildProgress } from '../receipts/rebuild-controller.js';
import { RefusalRow } from '../refusals/refusal.entity.js';
import { readHealth } from './routine-health.js';
import { readRunCounts } from './run-counts.js';

/** Keeps the facts within one message. */
const MAX_REFUSAL_ROWS = 500;

/** Asks another service for a list. */
type Ask = <Item>(subject: string) => Promise<Item[]>;

/** Gathers the facts that the attention rules read, for the overview and for dispatch's alerts. */
@Controller()
export class AttentionController {
  constructor(
    private readonly database: Database,
    private readonly client: JetStreamClient,
    private readonly snapshot: Snapshot,
    private readonly context: ServiceContext,
  ) {}

  /** While another service is down its facts are left out, since the rest is still worth showing. */
  @Operation('listConcerns')
  async concerns(@Who() { workspace }: Member): Promise<Answer<'listConcerns'>> {
    const ask: Ask = (subject) => this.client.askAny<never[]>(subject, { workspace_id: workspace.id }).catch(() => []);
    const [facts, uptimeMs] = await Promise.all([
      this.gather(workspace, ask),
      this.client.askAny<number>(GATEWAY_UPTIME, {}).catch(() => null),
    ]);
    return { concerns: concernsOf(workspace, { ...facts, gatewayDown: uptimeMs === null }) };
  }

  /** Gives no facts unless all are known, because a missing fact would resolve an alert. */
  @OnRequest(ATTENTION_FACTS)
  async facts(@Payload() { workspace_id }: { workspace_id: string }): Promise<AttentionFacts | null> {
    const workspace = this.snapshot.current?.workspaces.get(workspace_id);
    if (!workspace) return null;
    const facts = await this.gather(workspace, (subject) => this.client.askAny(subject, { workspace_id }));
    const { done, total } = await readRebuildProgress(this.database);
    return done < total ? null : facts;
  }

  private async gather(workspace: WorkspaceConfiguration, ask: Ask): Promise<AttentionFacts> {
    const nowMs = Date.now();
    const unclaimedAfterMs = this.context.settings.unclaimedAfterS * SECOND_MS;
    const [runs, health, refusals, held, subscribers, catchUps] = await Promise.all([
      readRunCounts(this.database, workspace.id, unclaimedAfterMs, nowMs),
      readHealth(this.database, workspace.routines.keys()),
      this.refusals(workspace.id, nowMs),
      this.held(ask),
      workspace.subscribers.size > 0 ? ask<SubscriberLag>(SUBSCRIBER_LAGS) : [],
      [...workspace.connections.values()].some(({ catch_up }) => catch_up) ? ask<CatchUpFact>(CATCH_UP_PROBLEMS) : [],
    ]);
    const disks = serverDisks(this.context.settings.dataDir);
    return { nowMs, unclaimedAfterMs, disks, runs, health, refusals, held, subscribers, catchUps };
  }

  /** Deliveries under an expired key are held and not refused, and a repeat is answered with a success. */
  private async refusals(workspace_id: string, nowMs: number): Promise<AttentionFacts['refusals']> {
    const rows = await this.database.orm.getRepository(RefusalRow).find({
      where: { workspace_id, last_at: MoreThan(new Date(nowMs - HOUR_MS)), cause: Not('key_expired') },
      order: { last_at: 'DESC' },
      take: MAX_REFUSAL_ROWS,
    });
    const bySource: AttentionFacts['refusals'] = {};
    for (const { source_key, cause, samples, reports } of rows) {
      const { status, detail } = JSON.parse(samples[0]!) as RefusalSample;
      if (status >= 400 && reports.length > 0) (bySource[source_key] ??= []).push({ cause, detail, reports });
    }
    return bySource;
  }

  private async held(ask: Ask): Promise<AttentionFacts['held']> {
    const counts = await ask<HeldCount>(HELD_COUNT);
    return Object.fromEntries(
      counts.map((each) => [subscriptionKey(each.connection_id, each.subscription_id), each.count]),
    );
  }
}
