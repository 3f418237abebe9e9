import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Secret } from '#libs/model';
import { type Database, openDatabase } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { createDatabase, query } from '#test/database';
import { QueueHarness } from '#test/queue';
import { upTo } from '#test/runs';
import { schema } from '../schema.js';
import { CreateRuns1798848000000 } from './1798848000000-create-runs.js';

const id = (n: number) => `run_${String(n).padStart(25, '0')}000`;
const evidence = (n: number) => JSON.stringify({ delivery_id: `"\\u0000 ${n}\0` });
const HISTORY = '[1,5,0,{"status":"failed"}]';

// Rows as the first release wrote them: run, status, revision, attempts, and for an unfinished run its phase.
const ROWS = [
  [1, 'retrying', 2, 1, 'retry'],
  [2, 'retrying', 2, 1, 'stalled'],
  [3, 'running', 2, 1, 'leased'],
  [4, 'queued', 1, 0, 'leased'],
  [5, 'queued', 1, 0, 'ready'],
  [6, 'queued', 1, 0, 'parked'],
  [7, 'queued', 1, 0, 'fresh'],
  ...upTo(101).map((n) => [100 + n, 'succeeded', 2, 1]),
] as [number, string, number, number, string?][];

let database: Database;
let queue: QueueHarness;
beforeAll(async () => {
  const { url } = await createDatabase();
  const open = async (migrations) =>
    openDatabase(new Secret(url), { ...schema, migrations }, await createLogger('silent'));
  const old = await open([CreateRuns1798848000000]);
  for (const [n, status, revision, attempts, phase] of ROWS) {
    await old.query(
      `INSERT INTO dispatch.runs (run_id, workspace_id, routine_id, body_bytes, evidence, status, revision, attempts, history)
       VALUES ($1, 'ws_a', 'rtn_a', 2, $2, $3, $4, $5, $6)`,
      [id(n), evidence(n), status, revision, attempts, status === 'retrying' ? [HISTORY] : null],
    );
    if (!phase) continue;
    await old.query(
      `INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes, phase, due_at, lease, lease_ms, failures, order_key)
       VALUES ($1, 'ws_a', 'rtn_a', 2, $2, CASE WHEN $3 THEN now() + '1 h' ELSE '-infinity' END, $4, 6000, $5, 'an old key')`,
      [id(n), phase, n <= 4, phase === 'leased' ? `lease-${n}` : null, Number(n <= 2)],
    );
  }
  for (const [runs, lease] of [
    [[9, 8], 'p-out'],
    [[12, 11, 10], null],
  ] as [number[], string | null][]) {
    await old.query(
      `INSERT INTO dispatch.parcels (due_at, workspace_id, routine_id, phase, lease, lease_ms, leased_at, by_worker, run_ids, body_bytes, evidence)
       VALUES (now(), 'ws_a', 'rtn_a', $1, $2, $3, $4, true, $5, $6, $7)`,
      [
        lease ? 'out' : 'packed',
        lease,
        lease && 3_600_000,
        lease && new Date(),
        runs.map(id),
        runs.map(() => 2),
        runs.map(evidence),
      ],
    );
  }
  const notes = [
    `${id(1)}-1 ${id(3)}-2`,
    upTo(101)
      .map((n) => `${id(100 + n)}-2`)
      .join(' '),
  ];
  for (const note of notes) await query(url, 'INSERT INTO dispatch.outbox (revisions) VALUES ($1)', [note]);
  await old.orm.destroy();
  database = await open(schema.migrations);
  queue = new QueueHarness(database, { routine_id: 'rtn_a' });
});
afterAll(() => database.orm.destroy());

it('turns the outbox into facts with the ids that they had, less the revisions that were superseded', async () => {
  const facts = (await database.query<any>('SELECT fact FROM dispatch.outbox ORDER BY number')).map(({ fact }) =>
    JSON.parse(fact),
  );
  expect(facts.map((fact) => [fact.id, fact.runs.length])).toEqual([
    [`${id(1)}-1`, 1],
    [`${id(100)}-2`, 100],
    [`${id(200)}-2`, 1],
  ]);
  const run = {
    run_id: id(3),
    routine_id: 'rtn_a',
    status: 'running',
    revision: 2,
    attempts: 1,
    replay_of: null,
    expired: null,
  };
  expect(facts[0]).toMatchObject({
    kind: 'progress',
    workspace_id: 'ws_a',
    runs: [{ ...run, evidence: JSON.parse(evidence(3)) }],
  });
});

it('keeps every run with its status, evidence and history', async () => {
  const rows = await database.query<any>('SELECT * FROM dispatch.all_runs ORDER BY run_id');
  const statuses = [
    'retrying',
    'retrying',
    'running',
    'running',
    'queued',
    'queued',
    'queued',
    'running',
    'running',
    'queued',
    'queued',
    'queued',
  ];
  expect(rows).toMatchObject([
    ...statuses.map((status, n) => ({
      run_id: id(n + 1),
      status,
      evidence: evidence(n + 1),
      attempts: Number(status !== 'queued'),
    })),
    ...upTo(101).map((n) => ({ run_id: id(100 + n), status: 'succeeded', revision: 2 })),
  ]);
  expect(rows[0].history).toEqual([HISTORY]);
});

it('honours the leases, and offers the rest in their order, ahead of new runs', async () => {
  const leases = [
    [3, 'lease-3'],
    [4, 'lease-4'],
    [8, 'p-out'],
  ] as const;
  const [settled] = await queue.settle(
    leases.map(([n, lease]) => ({ run_id: id(n), lease })),
    { run: 'succeeded' },
  );
  expect(settled!.runIds).toHaveLength(3);
  const later = await queue.enqueue([{}]);
  expect(await queue.claimIds()).toEqual([...[5, 6, 7, 12, 11, 10].map(id), ...later]);
  await queue.pass(3_600_000);
  await queue.change({ kind: 'lapse' });
  expect(await queue.claim()).toMatchObject(
    [1, 2, 9].map((n) => ({ run_id: id(n), attempt: 2, failures: Number(n < 9) })),
  );
});
