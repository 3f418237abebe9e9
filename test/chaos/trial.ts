import { figure, print } from '../../bench/harness/report.js';
import { sleep } from '../../bench/harness/scope.js';
import { check, type Rule } from './checks/checker.js';
import { readHistory } from './checks/history.js';
import type { Random } from './random.js';
import type { Setup, System } from './system/system.js';
import { SERIAL_KEY, type Traffic } from './traffic/traffic.js';

export interface Fault {
  summary: string;
  /** Faults with the same setup strike one system in turn. */
  setup?: Setup;
  /** Resolves when the fault has ended. */
  strike(trial: Trial): Promise<void>;
}

export interface Pace {
  /** Events a second. */
  rate: number;
  /** How long the system may take to recover. */
  patienceS: number;
  /** Outages last a few seconds only. */
  short?: boolean;
}

/** One fault's run: strikes under traffic, times the recovery, and checks the whole history. */
export class Trial {
  readonly notes: string[] = [];
  readonly problems: string[] = [];
  broken = new Map<Rule, string[]>();
  /** The longest that it took to serve again while a replica or node was still out. */
  takeoverMs?: number;
  recoveryMs?: number;
  private readonly chores: Promise<unknown>[] = [];

  constructor(
    readonly system: System,
    readonly traffic: Traffic,
    readonly random: Random,
    readonly pace: Pace,
  ) {}

  get passed(): boolean {
    return this.problems.length === 0 && this.broken.size === 0;
  }

  async run(fault: Fault): Promise<void> {
    try {
      await this.traffic.during(this.pace.rate, async () => {
        await this.moment();
        await fault.strike(this);
        const endedAtMs = performance.now();
        await Promise.all(this.chores);
        await this.served();
        this.recoveryMs = performance.now() - endedAtMs;
      });
    } catch (error) {
      this.problems.push((error as Error).message);
    }
    const streamsAreWhole = !fault.setup?.env?.HOOKWELL_STREAM_MAX_BYTES;
    const isSound = async (): Promise<boolean> => {
      this.broken = check(await readHistory(this.system, this.traffic, streamsAreWhole));
      return this.broken.size === 0;
    };
    await this.until('the checker passes', isSound, 500).catch((error: Error) => {
      if (this.broken.size === 0) this.problems.push(error.message);
    });
  }

  /** Counts towards the recovery, as the start of a process does. */
  background(chore: Promise<unknown>): void {
    this.chores.push(chore.catch((error: Error) => this.problems.push(error.message)));
  }

  /** Lets the traffic run for a seeded while. */
  moment(): Promise<void> {
    return sleep(500 + this.random.below(1000));
  }

  outage(seconds: number): Promise<void> {
    return sleep(1000 * (this.pace.short ? Math.min(seconds, 4) : seconds));
  }

  expect(holds: boolean, problem: string): void {
    if (!holds) this.problems.push(problem);
  }

  /** An error counts as "not yet". */
  async until(what: string, holds: () => boolean | Promise<boolean>, everyMs = 50): Promise<void> {
    const startedAtMs = performance.now();
    for (let reason = ''; ; await sleep(everyMs)) {
      try {
        if (await holds()) break;
      } catch (error) {
        reason = ` (${(error as Error).message})`;
      }
      if (performance.now() > startedAtMs + this.pace.patienceS * 1000)
        throw new Error(`Waited ${figure(this.pace.patienceS)} s until ${what}${reason}.`);
    }
    const tookS = (performance.now() - startedAtMs) / 1000;
    if (process.env.TEST_LOG && tookS > 1)
      print(`        ${new Date().toISOString()}: ${figure(tookS)} s until ${what}`);
  }

  /** Waits until what is left of the system serves everyone. */
  async takeover(): Promise<void> {
    const { allMs, resumedMs } = await this.served();
    if (process.env.TEST_LOG)
      print(`        resumed in ${figure(resumedMs / 1000)} s, all in ${figure(allMs / 1000)} s`);
    this.takeoverMs = Math.max(this.takeoverMs ?? 0, allMs);
    if (allMs - resumedMs > 1000)
      this.notes.push(`serving after ${figure(resumedMs / 1000)} s, but for messages on their way to the subscriber`);
  }

  /**
   * Gives the time until a new event through each live gateway, and every one acknowledged before, has reached the
   * subscribers and the targets, the new ones are listed as receipts, and a change of configuration has been made.
   * `resumedMs` leaves out earlier events on RUNS, which the broker repeats only after the subscriber's `ack_wait`.
   */
  private async served(): Promise<{ allMs: number; resumedMs: number }> {
    const { senders, audit, runs, targets, reader, administrator } = this.traffic;
    const startedAtMs = performance.now();
    const probes = this.system.live('ingest').map((gateway) => senders.send({ gateway }));
    await this.until('each gateway answers 200', () => probes.every(({ owed }) => owed));
    const due = senders.events.filter(({ owed }) => owed);
    const places = { AUDIT: audit.eventIds, 'the HTTP target': targets.keyed.accepted };
    for (const [place, ids] of Object.entries(places))
      await this.until(`every event has reached ${place}`, () => due.every(({ id }) => ids.has(id)));
    await this.until('every event has reached the serial target', () =>
      due.every(({ id, key }) => key !== SERIAL_KEY || targets.serial.accepted.has(id)),
    );
    for (const { id } of probes) await this.until('the receipts are listed', () => reader.has(id));
    await this.until('the configuration can be changed', () => administrator.succeededFromMs > startedAtMs);
    await this.until('the new events have reached RUNS', () => probes.every(({ id }) => runs.eventIds.has(id)));
    const resumedMs = performance.now() - startedAtMs;
    await this.until('every event has reached RUNS', () => due.every(({ id }) => runs.eventIds.has(id)));
    return { allMs: performance.now() - startedAtMs, resumedMs };
  }
}
