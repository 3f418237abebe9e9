import { Injectable } from '@nestjs/common';
import { Broker, decodeJson } from '#libs/jetstream';
import { type FollowerReport, FOLLOWERS, HEADS_PAGE_SIZE, reportSubject } from '#libs/ledger';
import { Database } from '#libs/postgres';

const REPORT_TIMEOUT_MS = 5000;
const PUBLISHERS = 2;

export interface Reading {
  /** How far every reader has come in each workspace. One that is missing has not been read at all. */
  positions: Record<string, number>;
  /** The arrival of the oldest delivery whose body a follower still needs. */
  needsBodiesFromMs: number;
}

/** What the ledger's publishers and followers are done with. */
@Injectable()
export class Readers {
  constructor(
    private readonly database: Database,
    private readonly broker: Broker,
  ) {}

  /** Throws if a follower is silent. It may be down or may never have run, and either way has things left to read. */
  async ask(): Promise<Reading> {
    const published = await this.database.query<{ workspace_id: string; position: number }>(
      `SELECT workspace_id, min(position) AS position FROM evidence.published GROUP BY 1 HAVING count(*) = ${PUBLISHERS}`,
    );
    let positions = published.map((row) => [row.workspace_id, row.position] as const);
    let needsBodiesFromMs = Infinity;
    for (const follower of FOLLOWERS) {
      const followed = new Map<string, number>();
      for (let after: string | undefined = ''; after !== undefined;) {
        const report = await this.reportOf(follower, after);
        for (const [id, position] of report.positions) followed.set(id, position);
        needsBodiesFromMs = Math.min(needsBodiesFromMs, report.needs_bodies_from_ms ?? Infinity);
        after = report.positions[HEADS_PAGE_SIZE - 1]?.[0];
      }
      positions = positions.map(([id, position]) => [id, Math.min(position, followed.get(id) ?? 0)]);
    }
    return { positions: Object.fromEntries(positions), needsBodiesFromMs };
  }

  private async reportOf(follower: string, after: string): Promise<FollowerReport> {
    try {
      return decodeJson(await this.broker.request(reportSubject(follower), after, REPORT_TIMEOUT_MS));
    } catch (cause) {
      throw new Error(`nothing is removed until the ${follower} service says how far it has read`, { cause });
    }
  }
}
