import { Injectable } from '@nestjs/common';
import { DAY_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { pause, RateLimiter } from '#libs/runtime';
import type { Position } from './catch-up.entity.js';
import { attemptOf, Deliveries, isDue } from './github-deliveries.js';
import { OVERLAP_MS, type Round } from './round.js';
import { Stopped, type VendorReply } from './vendor-api.js';

/** How long github.com keeps a delivery. */
const KEPT_MS = 3 * DAY_MS;

/** GitHub declines with 422 both one delivery and, when it is asked too often, all of them. */
const MAX_DECLINED_IN_A_ROW = 10;

/** The token goes with each request, so the next page must be on the same server. */
function nextPageOf(reply: VendorReply, url: URL): URL | undefined {
  const link = /<([^<>]*)>[^<]*?\brel="?next\b/.exec(reply.header('link') ?? '')?.[1];
  if (link === undefined) return undefined;
  const next = URL.parse(link, url.href);
  if (next?.origin === url.origin) return next;
  throw new Stopped('failed', "GitHub's link to the next page leads to another server, and was not followed");
}

/** Has GitHub send again the deliveries that never got a 2xx. They arrive at the gateway, signed like any other. */
@Injectable()
export class GithubCatchUp {
  readonly title = 'GitHub';
  /** GitHub allows 180 writes a minute. This asks for at most 160, and for one a second in the long run. */
  private readonly writes = new RateLimiter(1, 100);

  constructor(private readonly database: Database) {}

  async run(round: Round): Promise<void> {
    const deliveries = new Deliveries(this.database, round.connection.connection_id);
    if (!round.position) await deliveries.forgetAll();
    let position: Omit<Position, 'settings'> = round.position ?? { readToMs: 0 };
    try {
      if (position.walk) position = await this.walk(round, deliveries, position);
      await this.walk(round, deliveries, position);
    } catch (error) {
      // A page that cannot be read must not hold back the deliveries on the pages before it.
      if (error instanceof Stopped && error.reason === 'failed') await this.askAgain(round, deliveries);
      throw error;
    }
    await this.askAgain(round, deliveries);
  }

  /** Reads the list, which is newest first and has no filter by time, back to the position. Gives the new position. */
  private async walk(
    round: Round,
    deliveries: Deliveries,
    { readToMs, walk }: Omit<Position, 'settings'>,
  ): Promise<Omit<Position, 'settings'>> {
    const { api, settings } = round;
    let url: URL | undefined = walk ? new URL(walk.next) : api.urlOf(`${settings.hook}/deliveries?per_page=100`);
    let newestMs = walk?.newestMs ?? readToMs;
    for (const read = new Set<string>(); url;) {
      if (read.has(url.href)) throw new Stopped('failed', "GitHub's links to the next page go in a circle");
      read.add(url.href);
      const reply = await api.request('GET', url);
      // A stored cursor may have expired.
      if (walk && reply.status >= 400 && reply.status < 500) return { readToMs };
      const rows = api.jsonOf(reply);
      const attempts = Array.isArray(rows) ? rows.map(attemptOf) : [undefined];
      if (!attempts.every((each) => each !== undefined)) throw api.misshapen();
      await deliveries.note(attempts);
      await deliveries.giveUpOld(reply.atMs);
      newestMs = Math.max(newestMs, ...attempts.map(({ at_ms }) => Math.min(at_ms, reply.atMs)));
      const isPastPosition = (attempts.at(-1)?.at_ms ?? Infinity) < readToMs - OVERLAP_MS;
      url = isPastPosition ? undefined : nextPageOf(reply, url);
      if (url) await round.savePosition({ readToMs, walk: { next: url.href, newestMs } });
    }
    await round.savePosition({ readToMs: newestMs });
    await deliveries.forgetSucceeded();
    return { readToMs: newestMs };
  }

  /** One delivery that GitHub will not send holds back no other. */
  private async askAgain(round: Round, deliveries: Deliveries): Promise<void> {
    const { api, settings, connection, signal } = round;
    let failure: Stopped | undefined;
    let declined = 0;
    for await (const delivery of deliveries.failed()) {
      if (!isDue(delivery, round.trigger, Date.now())) continue;
      while (!signal.aborted && !this.writes.take(connection.connection_id, performance.now()))
        await pause(250, signal);
      const reply = await api.request('POST', api.urlOf(`${settings.hook}/deliveries/${delivery.attempt_id}/attempts`));
      if (reply.status < 300) {
        await deliveries.asked(delivery, 'agreed');
        await round.count(1);
        declined = 0;
      } else if (reply.status < 500 && reply.atMs - delivery.first_at_ms > KEPT_MS) {
        await deliveries.asked(delivery, 'gone');
      } else {
        await deliveries.asked(delivery, 'declined');
        if (++declined === MAX_DECLINED_IN_A_ROW) throw api.unexpected(reply);
        if (reply.status !== 400 && reply.status !== 422) failure = api.unexpected(reply);
      }
    }
    if (failure) throw failure;
  }
}
