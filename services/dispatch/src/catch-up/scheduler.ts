import { Injectable } from '@nestjs/common';
import { type Configuration, Snapshot } from '#libs/config';
import { JetStreamClient } from '#libs/jetstream';
import { GATEWAY_UPTIME } from '#libs/messages';
import { SECOND_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { nextBeatMs, pause } from '#libs/runtime';
import { type CatchUpSource, sourcesOf } from './round.js';
import { Rounds } from './rounds.js';
import { Timetable } from './timetable.js';

const LOOK_EVERY_MS = SECOND_MS / 2;

/** A longer time between two looks at the gateway means that this machine slept, or could not reach the broker. */
const MAX_GAP_MS = 15 * SECOND_MS;

interface Watched {
  source: CatchUpSource;
  timetable: Timetable;
  running?: AbortController;
}

/** Starts each source's rounds, on the leading replica. Rounds of different sources never wait for each other. */
@Injectable()
export class CatchUpScheduler {
  constructor(
    private readonly rounds: Rounds,
    private readonly database: Database,
    private readonly client: JetStreamClient,
    private readonly snapshot: Snapshot,
  ) {}

  /** Its start counts as the end of an outage, so it may be called again after it has thrown. */
  async run(term: AbortSignal): Promise<void> {
    const watched = new Map<string, Watched>();
    let version: number | undefined;
    let gatewaySeenAtMs = 0;
    try {
      for (; !term.aborted; await pause(nextBeatMs(LOOK_EVERY_MS), term)) {
        const configuration = this.snapshot.current;
        if (!configuration) continue;
        if (configuration.version !== version) {
          const isStart = version === undefined;
          version = configuration.version;
          await this.follow(configuration, watched, isStart);
        }
        if (watched.size === 0) {
          gatewaySeenAtMs = Date.now();
          continue;
        }
        const uptimeMs = await this.client.askAny<number>(GATEWAY_UPTIME, {}).catch(() => 0);
        const isUp = uptimeMs >= LOOK_EVERY_MS;
        if (isUp && Date.now() - gatewaySeenAtMs > Math.min(uptimeMs, MAX_GAP_MS))
          for (const { timetable } of watched.values()) timetable.noteOutage();
        gatewaySeenAtMs = isUp ? Date.now() : 0;
        await this.startDue(watched, isUp);
      }
    } finally {
      for (const { running } of watched.values()) running?.abort();
    }
  }

  private async follow(configuration: Configuration, watched: Map<string, Watched>, isStart: boolean): Promise<void> {
    const sources = [...configuration.workspaces.values()].flatMap(sourcesOf);
    const ids = new Set(sources.map(({ connection }) => connection.connection_id));
    const removed = [...watched].filter(([id]) => !ids.has(id));
    for (const [id, { running }] of removed) {
      running?.abort();
      watched.delete(id);
    }
    for (const source of sources) {
      const id = source.connection.connection_id;
      const each = watched.get(id) ?? { source, timetable: new Timetable(Date.now()) };
      if (each.source.version !== source.version) each.running?.abort();
      if (isStart) each.timetable.noteOutage();
      watched.set(id, Object.assign(each, { source }));
    }
    if (isStart || removed.length > 0)
      await this.database.query('DELETE FROM dispatch.catch_ups WHERE connection_id <> ALL ($1)', [[...ids]]);
  }

  private async startDue(watched: Map<string, Watched>, isGatewayUp: boolean): Promise<void> {
    const idle = [...watched].filter(([, { running }]) => !running);
    const rows = await this.database.query<{ connection_id: string }>(
      'SELECT connection_id FROM dispatch.catch_ups WHERE requested > served',
    );
    const requested = new Set(rows.map(({ connection_id }) => connection_id));
    for (const [id, each] of idle) {
      // GitHub sends to the gateway, while Stripe's events do not pass through it.
      const canRun = isGatewayUp || each.source.connection.connector !== 'github';
      if (requested.has(id) || (canRun && each.timetable.isDue(Date.now()))) void this.start(each);
    }
  }

  private async start(each: Watched): Promise<void> {
    const { signal } = (each.running = new AbortController());
    const ending = await this.rounds.run(each.source, each.timetable.start(), signal).catch(() => undefined);
    each.timetable.end(ending, Date.now());
    each.running = undefined;
  }
}
