import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { In, Not, type Repository } from 'typeorm';
import { Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { ATTENTION_FACTS, Intake } from '#libs/messages';
import { type AttentionFacts, findingsOf } from '#libs/model';
import { Database } from '#libs/postgres';
import { nextBeatMs, pause } from '#libs/runtime';
import { fire, internalEvent } from '../internal-event.js';
import { AlertRow } from './alert.entity.js';
import { review } from './review.js';

const LOOK_EVERY_MS = 2000;

function listenersOf({ routines }: WorkspaceConfiguration): string[] {
  const listeners = [...routines.values()].filter(({ trigger, accepted }) => accepted && trigger.type === 'alert');
  return listeners.map(({ routine_id }) => routine_id);
}

/** Tells routines with an `alert` trigger when something is wrong in their workspace, and when it no longer is. */
@Injectable()
export class Alerter {
  private readonly alerts: Repository<AlertRow>;
  /** The events that each workspace's last check sent. It only spares the ledger repeats, which it would drop. */
  private readonly sent = new WeakMap<WorkspaceConfiguration, Set<string>>();
  /** The configuration for which the alerts of workspaces without an alert routine were last removed. */
  private prunedAtVersion?: number;

  constructor(
    database: Database,
    private readonly client: JetStreamClient,
    private readonly intake: Intake,
    private readonly snapshot: Snapshot,
  ) {
    this.alerts = database.orm.getRepository(AlertRow);
  }

  async step(term: AbortSignal): Promise<void> {
    await pause(nextBeatMs(LOOK_EVERY_MS), term);
    const configuration = this.snapshot.current;
    if (term.aborted || !configuration) return;
    const workspaces = [...configuration.workspaces.values()].filter((each) => listenersOf(each).length > 0);
    if (this.prunedAtVersion !== configuration.version) {
      const { version } = configuration;
      await this.alerts.delete({ workspace_id: Not(In(workspaces.map(({ id }) => id))) });
      this.prunedAtVersion = version;
    }
    const errors: unknown[] = [];
    // One workspace's failure must not keep alerts from the others.
    for (const workspace of workspaces) await this.check(workspace, term).catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }

  /** Stores an alert before it sends it, and forgets one only afterwards, so a crash loses neither it nor its resolution. */
  private async check(workspace: WorkspaceConfiguration, term: AbortSignal): Promise<void> {
    if (term.aborted) return;
    const workspace_id = workspace.id;
    const facts = await this.client.askAny<AttentionFacts | null>(ATTENTION_FACTS, { workspace_id });
    const stored = await this.alerts.findBy({ workspace_id });
    if (!facts || term.aborted) return;
    const findings = findingsOf(workspace, facts);
    const { rows, events } = review(workspace_id, stored, findings, listenersOf(workspace), Date.now());
    for (const row of rows)
      if (!stored.includes(row)) await this.alerts.upsert(row, ['workspace_id', 'kind', 'subject']);

    const [before, sent] = [this.sent.get(workspace), new Set<string>()];
    const unsent = events.flatMap(({ id, routineId, type, data }) => {
      const [key, routine] = [`${routineId} ${id}`, workspace.routines.get(routineId)];
      sent.add(key);
      if (!routine || before?.has(key)) return [];
      const envelope = { type, occurredAt: new Date().toISOString(), data };
      return [internalEvent(workspace_id, routine, `alert:${hash('sha256', id).slice(0, 32)}`, envelope)];
    });
    await fire(this.intake, unsent);
    this.sent.set(workspace, sent);

    for (const { kind, subject } of stored) {
      if (!rows.some((row) => row.kind === kind && row.subject === subject))
        await this.alerts.delete({ workspace_id, kind, subject });
    }
  }
}
