import { evidenceIdAt, HOUR_MS, newId, newStem, receiptIdOf, runIdOf } from '#libs/model';
import type { Database, Sql } from '#libs/postgres';
import { RunEvents } from '../../services/dispatch/src/queue/events.js';
import { claimInMs, peek } from '../../services/dispatch/src/queue/peek.js';
import { Queue } from '../../services/dispatch/src/queue/queue.js';
import type { Next } from '../../services/dispatch/src/queue/settle.js';
import { markDeleted, sweepDeleted } from '../../services/dispatch/src/runs/sweeper.js';

const workspaceId = 'ws_a';
const TIMES = ['due_at', 'queued_at', 'leased_at', 'failing_since', 'debounced_since'];

/** One pull routine's queue on a real database, with no broker, and with its bodies in memory. */
export class QueueHarness {
  readonly queue: Queue;
  rules: any;
  private readonly bodies = new Map<string, Buffer>();
  private statementsLeft = Infinity;

  constructor(
    private readonly database: Database,
    rules: object = {},
  ) {
    const free = { active: true, hold: false, concurrency: null, order_by: null, delay_s: null, debounce: null };
    this.rules = { routine_id: newId('rtn'), target: { type: 'pull' }, ...free, ...rules };
    const crashing = (sql: Sql): Sql => ({
      query: (text, values) =>
        this.statementsLeft-- > 0 ? sql.query(text, values) : Promise.reject(new Error('crashed')),
    });
    const transaction = (work) => database.transaction((sql) => work(crashing(sql)));
    const fact = { source: { routine_id: null }, signature_profile: 'hmac_sha256_hex' };
    const read = async (wanted) =>
      wanted.map(({ evidenceId }) => {
        const body = this.bodies.get(evidenceId) ?? Buffer.from('{}');
        return { body, contentType: 'application/json', headers: {}, fact };
      });
    const wakeups: any = { call: () => undefined };
    this.queue = new Queue({ ...crashing(database), transaction } as any, new RunEvents({ read } as any), wakeups);
  }

  /** Has every statement of the queue fail after this many more. */
  crashAfter(statements: number) {
    this.statementsLeft = statements;
  }

  async enqueue(events: object[]): Promise<string[]> {
    const stem = newStem(Date.now());
    const runs = events.map((event, index) => {
      const [evidenceId, body] = [evidenceIdAt(stem, index), Buffer.from(JSON.stringify(event))];
      this.bodies.set(evidenceId, body);
      const runId = runIdOf(receiptIdOf(evidenceId, 0));
      return { runId, workspaceId, routineId: this.rules.routine_id, bodyBytes: body.length, evidenceText: '{}' };
    });
    await this.queue.enqueue(this.database, runs, 'ledger');
    return runs.map(({ runId }) => runId);
  }

  async claim(demand: object = {}) {
    const usual = { by: 'sender', max: 100, maxBytes: 2 ** 20, leaseMs: 100 * HOUR_MS } as const;
    return (await this.queue.claim(workspaceId, { ...this.rules }, { ...usual, ...demand })).runs;
  }

  async claimIds(demand?: object) {
    return (await this.claim(demand)).map(({ run_id }) => run_id);
  }

  settle(runs: { run_id: string; lease: string }[], next: Next) {
    const note = { status: next.run === 'succeeded' ? 'succeeded' : 'failed' } as const;
    return this.queue.settle(
      runs.map(({ run_id: runId, lease }) => ({ workspaceId, runId, lease, note, next })),
      'sender',
    );
  }

  change(change: any) {
    return this.queue.change({ workspaceId, rules: this.rules, ...change });
  }

  async delete() {
    await this.database.transaction((sql) => markDeleted(sql, workspaceId, this.rules.routine_id));
    while (await sweepDeleted(this.database, this.queue));
  }

  /** The queue goes by the database's clock, so time passes by moving its rows' times back. */
  async pass(ms: number) {
    const earlier = TIMES.map((time) => `${time} = ${time} - $2 * interval '1 ms'`);
    await this.database.query(`UPDATE dispatch.queue SET ${earlier.join(', ')} WHERE routine_id = $1`, [
      this.rules.routine_id,
      ms,
    ]);
  }

  async claimInMs() {
    const [backlog] = await peek(this.database, [this.rules.routine_id]);
    return backlog ? claimInMs(backlog, this.rules) : Infinity;
  }

  /** Each run's status and revision, by its id. */
  async states(): Promise<Record<string, string>> {
    const rows = await this.database.query<any>(
      'SELECT run_id, status, revision FROM dispatch.all_runs WHERE routine_id = $1',
      [this.rules.routine_id],
    );
    if (new Set(rows.map(({ run_id }) => run_id)).size < rows.length) throw new Error('a run is stored twice');
    return Object.fromEntries(rows.map(({ run_id, status, revision }) => [run_id, `${status} ${revision}`]));
  }

  /** The same, as the ledger would have it from the outbox, which this empties. */
  async recorded(): Promise<Record<string, string>> {
    const rows = await this.database.query<any>(
      'WITH sent AS (DELETE FROM dispatch.outbox RETURNING *) SELECT fact FROM sent ORDER BY number',
    );
    const states = rows.flatMap(({ fact }) => JSON.parse(fact).runs);
    const own = states.filter(({ routine_id }) => routine_id === this.rules.routine_id);
    return Object.fromEntries(own.map(({ run_id, status, revision }) => [run_id, `${status} ${revision}`]));
  }
}
