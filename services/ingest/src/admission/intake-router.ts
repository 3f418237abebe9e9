import { Injectable } from '@nestjs/common';
import type { Stream } from '#libs/jetstream';
import { BulkIntake, type Delivery, Intake, type Outcome, setMatches } from '#libs/messages';
import { HOUR_MS } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { FairQuota, matchInThread, pause } from '#libs/runtime';
import { Backlog } from './backlog.js';

const MIB = 2 ** 20;

/** What a request costs the gateway's memory and evidence's time, in bytes beside those of its bodies. */
const WEIGHT = { request: 4096, delivery: 1024, match: 512 };

/** A heavier request goes to the bulk queue. One of this weight fits in a message. */
const MAX_LIGHT_BYTES = MIB / 2;

/**
 * What may wait in INTAKE for a verdict, in all workspaces together. It bounds the queue that one workspace can put in
 * front of another's deliveries: evidence works through half of it in well under a second.
 */
const WAITING_BYTES = 32 * MIB;

/** What may be on its way to the bulk queue: from one workspace before its bodies wait on disk, and in all. */
const BACKED_UP_BYTES = 32 * MIB;
const UNSTORED_BYTES = 512 * MIB;

/** What may wait for costly filters, in all workspaces together. Each such event is also in memory as parsed data. */
const UNMATCHED_BYTES = 128 * MIB;

/** Longer than evidence takes for the largest body. It is also how long GitHub waits. */
const HEAVY_PATIENCE_MS = 10_000;
const MEASURE_EVERY_MS = 250;

/** Why a request was not stored. */
type NoRoom = 'intake_full' | 'busy';

function weightOf(deliveries: readonly Delivery[]): number {
  // The events of one request have the same headers, and each event's fact holds a copy.
  const headers = deliveries[0]?.fact.headers;
  let bytes = WEIGHT.request;
  for (const name in headers) bytes += headers[name]!.length * deliveries.length;
  for (const { fact, body } of deliveries)
    bytes += WEIGHT.delivery + fact.matches.length * WEIGHT.match + (fact.query?.length ?? 0) + body.length;
  return bytes;
}

/**
 * Chooses a verified request's queue. INTAKE takes what is light and within its workspace's quota, so it stays quick.
 * All else is kept as well, in the bulk queue, where it delays nothing in INTAKE.
 */
@Injectable()
export class IntakeRouter {
  private readonly waiting = new FairQuota(WAITING_BYTES);
  private readonly unstored = new FairQuota(UNSTORED_BYTES);
  private readonly unmatched = new FairQuota(UNMATCHED_BYTES);
  private readonly intakeBacklog: Backlog;
  private readonly bulkBacklog: Backlog;

  constructor(
    private readonly intake: Intake,
    private readonly bulk: BulkIntake,
    private readonly context: ServiceContext,
  ) {
    this.intakeBacklog = this.watch(intake.stream);
    this.bulkBacklog = this.watch(bulk.stream);
  }

  /** Whether the workspace sends faster than the broker stores, so that its next bodies should not wait in memory. */
  isBackedUp(workspaceId: string): boolean {
    return this.unstored.heldBy(workspaceId) > BACKED_UP_BYTES;
  }

  /** `onStored` is called once the bodies have left memory, or count against a bound of their own. */
  submit(
    workspaceId: string,
    deliveries: readonly Delivery[],
    onStored?: () => void,
  ): Promise<Outcome[] | NoRoom> | NoRoom {
    const bytes = weightOf(deliveries);
    if (deliveries.some(({ unmatched }) => unmatched)) {
      if (!this.unmatched.take(workspaceId, bytes)) return 'busy';
      onStored?.();
      return this.matchAndSubmit(workspaceId, deliveries, bytes);
    }
    const isLight = bytes <= MAX_LIGHT_BYTES;
    if (isLight && this.intakeBacklog.hasRoomFor(workspaceId) && this.waiting.take(workspaceId, bytes)) {
      onStored?.();
      return this.submitToIntake(workspaceId, deliveries, bytes);
    }
    if (!this.bulkBacklog.hasRoomFor(workspaceId)) return 'intake_full';
    if (!this.unstored.take(workspaceId, bytes)) return 'busy';
    const { stored, outcomes } = isLight
      ? this.bulk.submitWithOthers(deliveries)
      : this.bulk.submit(deliveries, HEAVY_PATIENCE_MS);
    void stored.then(() => {
      this.unstored.giveBack(workspaceId, bytes);
      this.bulkBacklog.add(workspaceId, bytes);
      onStored?.();
    });
    return outcomes;
  }

  /** The deliveries of one request have the same routines. */
  private async matchAndSubmit(
    workspaceId: string,
    deliveries: readonly Delivery[],
    bytes: number,
  ): Promise<Outcome[] | NoRoom> {
    const costly = deliveries.filter(({ unmatched }) => unmatched);
    try {
      const job = { routines: costly[0]!.unmatched!.routines, events: costly.map(({ unmatched }) => unmatched!.event) };
      for (const [index, matches] of (await matchInThread(workspaceId, job)).entries()) {
        setMatches(costly[index]!.fact, matches);
        costly[index]!.unmatched = undefined;
      }
    } finally {
      this.unmatched.giveBack(workspaceId, bytes);
    }
    return this.submit(workspaceId, deliveries);
  }

  private async submitToIntake(
    workspaceId: string,
    deliveries: readonly Delivery[],
    bytes: number,
  ): Promise<Outcome[]> {
    const outcomes = await Promise.all(deliveries.map(({ fact, body }) => this.intake.submit(fact, body)));
    this.waiting.giveBack(workspaceId, bytes);
    const last = outcomes.at(-1);
    if (last?.outcome === 'unavailable' && last.cause === 'no_verdict') this.intakeBacklog.add(workspaceId, bytes);
    return outcomes;
  }

  private watch(stream: Stream): Backlog {
    const { settings, lifetime } = this.context;
    const backlog = new Backlog(settings.intakeMaxBytes);
    lifetime.loop(`measuring ${stream.spec.name}`, async (signal) => {
      if (backlog.isEmpty) return backlog.grown.wait(HOUR_MS, signal);
      backlog.measured((await stream.state()).bytes);
      await pause(MEASURE_EVERY_MS, signal);
    });
    return backlog;
  }
}
