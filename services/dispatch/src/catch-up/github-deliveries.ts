// What is known of a GitHub hook's deliveries. A delivery has one `guid`, and a row in GitHub's list for each attempt.
import { DAY_MS, HOUR_MS, isJsonObject, type JsonValue, MINUTE_MS } from '#libs/model';
import type { Sql } from '#libs/postgres';
import type { Trigger } from './round.js';

/**
 * A delivery that timed out at GitHub may have been admitted all the same. It is asked for only while its replay marker,
 * which lives 7 days, would recognise it.
 */
const GIVE_UP_MS = 7 * DAY_MS - HOUR_MS;

/** A little less than the time between two rounds. It doubles with each time that a delivery is asked for. */
const FIRST_WAIT_MS = 9 * MINUTE_MS;

/** The gateway's refusals of a delivery itself, which the end of an outage does not change. */
const REFUSALS = new Set([400, 401, 413, 415]);

const PAGE_SIZE = 500;

export interface Attempt {
  guid: string;
  /** Digits, since it exceeds 2^53. */
  attempt_id: string;
  at_ms: number;
  /** Zero where there was no answer. */
  status: number;
}

/** A delivery that has had no 2xx, with its latest attempt. */
export interface Failed extends Attempt {
  first_at_ms: number;
  asks: number;
  asked_at_ms: number;
  /** The attempt that GitHub last agreed to repeat. While it is the latest, the repeat's outcome is not known. */
  asked_attempt_id: string | null;
}

/** Undefined unless it is a row of GitHub's list. */
export function attemptOf(row: JsonValue): Attempt | undefined {
  if (!isJsonObject(row)) return undefined;
  const { id, guid, delivered_at, status_code } = row;
  const attempt_id = typeof id === 'object' ? '' : String(id);
  const at_ms = typeof delivered_at === 'string' ? Date.parse(delivered_at) : NaN;
  if (typeof guid !== 'string' || !/^[\w-]{1,128}$/.test(guid) || !/^\d{1,30}$/.test(attempt_id) || Number.isNaN(at_ms))
    return undefined;
  return { guid, attempt_id, at_ms, status: typeof status_code === 'number' ? status_code | 0 : 0 };
}

/** The waits double, so a delivery that is refused for ever is asked for about ten times in all. */
export function isDue(delivery: Failed, trigger: Trigger, nowMs: number): boolean {
  const { asks, asked_at_ms, attempt_id, asked_attempt_id, status } = delivery;
  if (asks === 0 || Math.abs(nowMs - asked_at_ms) >= FIRST_WAIT_MS * 2 ** (asks - 1)) return true;
  if (attempt_id === asked_attempt_id) return false;
  return trigger === 'request' || (trigger === 'outage' && !REFUSALS.has(status));
}

const NOTE = `
  INSERT INTO dispatch.catch_up_deliveries AS d (connection_id, guid, succeeded, first_at_ms, at_ms, attempt_id, status)
  SELECT DISTINCT ON (guid) $1::text, guid, bool_or(status BETWEEN 200 AND 299) OVER delivery, min(at_ms) OVER delivery,
    at_ms, attempt_id, status
  FROM json_to_recordset($2) AS given (guid text, attempt_id numeric, at_ms bigint, status int)
  WINDOW delivery AS (PARTITION BY guid) ORDER BY guid, at_ms DESC, attempt_id DESC
  ON CONFLICT (connection_id, guid) DO UPDATE SET
    succeeded = d.succeeded OR excluded.succeeded,
    first_at_ms = least(d.first_at_ms, excluded.first_at_ms),
    (at_ms, attempt_id, status) = (
      VALUES (d.at_ms, d.attempt_id, d.status), (excluded.at_ms, excluded.attempt_id, excluded.status)
      ORDER BY 1 DESC, 2 DESC LIMIT 1)`;

const IS_WAITING = 'connection_id = $1 AND NOT succeeded AND NOT gone';

/** One source's deliveries. */
export class Deliveries {
  constructor(
    private readonly sql: Sql,
    private readonly connectionId: string,
  ) {}

  /** Attempts may be noted in any order, and more than once. */
  async note(attempts: readonly Attempt[]): Promise<void> {
    await this.sql.query(NOTE, [this.connectionId, JSON.stringify(attempts)]);
  }

  /** Oldest first. */
  async *failed(): AsyncGenerator<Failed> {
    for (let last: Pick<Failed, 'first_at_ms' | 'guid'> | undefined = { first_at_ms: 0, guid: '' }; last;) {
      const page: Failed[] = await this.sql.query<Failed>(
        `SELECT guid, attempt_id::text, at_ms, status, first_at_ms, asks, asked_at_ms, asked_attempt_id::text
         FROM dispatch.catch_up_deliveries WHERE ${IS_WAITING} AND (first_at_ms, guid) > ($2, $3)
         ORDER BY first_at_ms, guid LIMIT ${PAGE_SIZE}`,
        [this.connectionId, last.first_at_ms, last.guid],
      );
      // GitHub's times may be whole seconds, within which its ids give the order.
      yield* page.toSorted(
        (a, b) => a.first_at_ms - b.first_at_ms || Number(BigInt(a.attempt_id) - BigInt(b.attempt_id)),
      );
      last = page.at(PAGE_SIZE - 1);
    }
  }

  /** `gone` means that GitHub no longer has it. */
  async asked({ guid, attempt_id }: Failed, answer: 'agreed' | 'declined' | 'gone'): Promise<void> {
    await this.sql.query(
      `UPDATE dispatch.catch_up_deliveries SET asks = asks + 1, asked_at_ms = $3, asked_attempt_id = $4, gone = $5
       WHERE connection_id = $1 AND guid = $2`,
      [this.connectionId, guid, Date.now(), answer === 'agreed' ? attempt_id : null, answer === 'gone'],
    );
  }

  /** Only after a walk has ended: it meets a success before the failures that it makes up for. */
  async forgetSucceeded(): Promise<void> {
    await this.sql.query('DELETE FROM dispatch.catch_up_deliveries WHERE connection_id = $1 AND succeeded', [
      this.connectionId,
    ]);
  }

  /** A delivery is remembered until its latest attempt is old too, which would otherwise pass for a new delivery. */
  async giveUpOld(nowMs: number): Promise<void> {
    await this.sql.query(
      `WITH forgotten AS (DELETE FROM dispatch.catch_up_deliveries WHERE connection_id = $1 AND at_ms < $2)
       UPDATE dispatch.catch_up_deliveries SET gone = true WHERE ${IS_WAITING} AND first_at_ms < $2 AND at_ms >= $2`,
      [this.connectionId, nowMs - GIVE_UP_MS],
    );
  }

  async forgetAll(): Promise<void> {
    await this.sql.query('DELETE FROM dispatch.catch_up_deliveries WHERE connection_id = $1', [this.connectionId]);
  }

  async countWaiting(): Promise<number> {
    const text = `SELECT count(*) FROM dispatch.catch_up_deliveries WHERE ${IS_WAITING}`;
    return (await this.sql.query<{ count: number }>(text, [this.connectionId]))[0]!.count;
  }
}
