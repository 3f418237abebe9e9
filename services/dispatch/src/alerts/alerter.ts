import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type RoutineEntity, Snapshot, type WorkspaceConfiguration } from '#libs/config';
import { Broker, decodeJson } from '#libs/jetstream';
import { Intake, type RefusalReport, REFUSALS_SUBJECT } from '#libs/messages';
import { SECOND_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { fire, type InternalEvent, internalEvent } from '../internal-event.js';
import { type Backlog, hasWork, peek } from '../queue/peek.js';
import { Bursts } from './bursts.js';
import {
  type Alert,
  burstAlert,
  failureAlert,
  identityOf,
  keyAlert,
  listenersOf,
  nameOf,
  recipientsOf,
  unclaimedAlert,
} from './rules.js';
import { RunWatch } from './run-watch.js';

const LOOK_EVERY_MS = 2000;

/** With `concurrency` 1, a run that waits for its retry holds up the others, and no worker is to blame. */
function awaitsWorker(backlog: Backlog, routine: RoutineEntity | undefined): boolean {
  const heldUp = routine?.concurrency === 1 && (backlog.retry_in_ms ?? 0) > 0;
  return hasWork(backlog) && backlog.lease_ends_in_ms === null && !heldUp;
}

function eventOf(workspaceId: string, routine: RoutineEntity, alert: Alert, name: string): InternalEvent {
  const { kind, source, detail, facts } = alert;
  return internalEvent(workspaceId, routine, `alert:${hash('sha256', identityOf(alert)).slice(0, 32)}`, {
    type: `hookwell.alert.${kind}`,
    occurredAt: new Date().toISOString(),
    data: { kind, summary: `${name}: ${detail}`, workspace_id: workspaceId, name, ...source, ...facts },
  });
}

/** Tells routines with an `alert` trigger what is wrong in their workspace. It stores nothing: the ledger drops repeats. */
@Injectable()
export class Alerter {
  private readonly bursts = new Bursts();
  /** What the last look sent or left out as sent, which spares the ledger the repeats. */
  private sent = new Set<string>();

  constructor(
    broker: Broker,
    private readonly database: Database,
    private readonly intake: Intake,
    private readonly snapshot: Snapshot,
    private readonly runs: RunWatch,
    private readonly context: ServiceContext,
  ) {
    // On every replica, so that a new leader knows of a burst too.
    broker.subscribe(REFUSALS_SUBJECT, ({ data }) => {
      for (const count of decodeJson<RefusalReport>(data).counts) this.bursts.add(count, Date.now());
    });
  }

  async step(term: AbortSignal): Promise<void> {
    await pause(LOOK_EVERY_MS, term);
    const configuration = this.snapshot.current;
    if (term.aborted || !configuration) return;
    const workspaces = [...configuration.workspaces.values()].filter((each) => listenersOf(each).length > 0);
    const unclaimed = await this.unclaimed(workspaces);
    const nowMs = Date.now();
    const bursts = this.bursts.current(nowMs);
    const standing = new Set<string>();
    const events: InternalEvent[] = [];
    for (const workspace of workspaces) {
      const alerts = [
        ...this.alertsOf(workspace, unclaimed, nowMs),
        ...(bursts.get(workspace.id) ?? []).map(burstAlert),
      ];
      const listeners = listenersOf(workspace);
      for (const alert of alerts) {
        const name = nameOf(workspace, alert.source);
        if (name === undefined) continue;
        for (const routine of recipientsOf(alert, listeners, (id) => this.runs.hasTrouble(id))) {
          const key = `${routine.routine_id} ${identityOf(alert)}`;
          standing.add(key);
          if (!this.sent.has(key)) events.push(eventOf(workspace.id, routine, alert, name));
        }
      }
    }
    await fire(this.intake, events);
    this.sent = standing;
  }

  private *alertsOf(
    { subscriptions, routines }: WorkspaceConfiguration,
    unclaimed: ReadonlyMap<string, number>,
    nowMs: number,
  ): Generator<Alert> {
    for (const subscription of subscriptions.values()) {
      const alert = keyAlert(subscription, nowMs);
      if (alert) yield alert;
    }
    for (const routineId of routines.keys()) {
      const failure = this.runs.failureOf(routineId, nowMs);
      if (failure) yield failureAlert(routineId, failure);
      const sinceMs = unclaimed.get(routineId) ?? Infinity;
      if (nowMs - sinceMs >= this.context.settings.unclaimedAfterS * SECOND_MS)
        yield unclaimedAlert(routineId, sinceMs, nowMs);
    }
  }

  /** For each routine whose runs wait for a worker, since when. */
  private async unclaimed(workspaces: readonly WorkspaceConfiguration[]): Promise<ReadonlyMap<string, number>> {
    const pulled = new Map(
      workspaces.flatMap(({ routines }) =>
        [...routines].filter(([, { target, hold }]) => target.type === 'pull' && !hold),
      ),
    );
    const backlogs = pulled.size > 0 ? await peek(this.database, [...pulled.keys()]) : [];
    const waiting = backlogs.filter((backlog) => awaitsWorker(backlog, pulled.get(backlog.routine_id)));
    return this.runs.waiting(
      waiting.map(({ routine_id }) => routine_id),
      Date.now(),
    );
  }
}
