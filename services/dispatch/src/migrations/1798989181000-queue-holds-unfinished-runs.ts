import type { MigrationInterface, QueryRunner } from 'typeorm';
import { compressQuickly, outboxTable } from '#libs/postgres';

/**
 * Before, an unfinished run was either an item of a row in `parcels`, or a row in both `runs` and `queue`, and the
 * outbox named revisions. Now it is one row of `queue`, `runs` has those that have ended, and the outbox has facts.
 */
export class QueueHoldsUnfinishedRuns1798989181000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      LOCK dispatch.parcels, dispatch.queue, dispatch.runs, dispatch.outbox;
      CREATE TEMPORARY TABLE old_queue ON COMMIT DROP AS TABLE dispatch.queue;
      CREATE TEMPORARY TABLE old_outbox ON COMMIT DROP AS TABLE dispatch.outbox;
      DROP TABLE dispatch.queue, dispatch.outbox;

      ${outboxTable('dispatch')};
      ${compressQuickly('dispatch.outbox', 'fact')};

      -- Each fact gets the id that it had if it was sent before, so the ledger admits it once.
      INSERT INTO dispatch.outbox (fact)
      SELECT json_build_object('kind', 'progress', 'workspace_id', workspace_id, 'id', fact_id, 'runs', json_agg(
        json_build_object('run_id', run_id, 'routine_id', routine_id, 'status', status, 'revision', revision,
          'attempts', attempts, 'replay_of', replay_of, 'expired', expired, 'evidence', evidence::json) ORDER BY place))
      FROM (
        SELECT number, place, name, first_value(name) OVER (PARTITION BY number, (place - 1) / 100 ORDER BY place) AS fact_id
        FROM old_outbox, string_to_table(revisions, ' ') WITH ORDINALITY names (name, place)
      ) noted JOIN dispatch.runs ON run_id = split_part(name, '-', 1) AND revision = split_part(name, '-', 2)::int
      GROUP BY number, fact_id, workspace_id ORDER BY number, min(place);

      -- The runs that have not ended. queue/fragments.ts explains the phases and turns.
      CREATE TABLE dispatch.queue (
        seq bigint NOT NULL DEFAULT nextval('dispatch.seq'),
        -- When it may go, or when its lease runs out.
        due_at timestamptz NOT NULL DEFAULT '-infinity',
        -- What a delay and a debounce count from. Null where a person asked for the run.
        queued_at timestamptz,
        leased_at timestamptz,
        failing_since timestamptz,
        debounced_since timestamptz,
        body_bytes int NOT NULL,
        revision int NOT NULL DEFAULT 1,
        attempts int NOT NULL DEFAULT 0,
        failures int NOT NULL DEFAULT 0,
        expiries int NOT NULL DEFAULT 0,
        lease_ms int,
        run_id text COLLATE "C" PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        routine_id text COLLATE "C" NOT NULL,
        phase text COLLATE "C" NOT NULL DEFAULT 'new',
        turn text COLLATE "C" NOT NULL DEFAULT 'any',
        order_key text COLLATE "C",
        debounce_key text COLLATE "C",
        lease text,
        last_lease text,
        replay_of text,
        history text[],
        evidence text NOT NULL
      );

      -- Order keys are left behind: the next claim makes them again. A lease that did not show as running yet had not
      -- counted its attempt.
      INSERT INTO dispatch.queue (seq, due_at, leased_at, failing_since, body_bytes, revision, attempts, failures, expiries,
        lease_ms, run_id, workspace_id, routine_id, phase, lease, last_lease, replay_of, history, evidence)
      SELECT seq, due_at, coalesce(running_since, now()), failing_since, q.body_bytes, revision + uncounted::int,
        attempts + uncounted::int, failures, expiries, lease_ms, run_id, q.workspace_id, q.routine_id,
        CASE WHEN phase IN ('fresh', 'parked', 'ready') THEN 'new' WHEN status = 'running' THEN 'running' ELSE phase END,
        lease, CASE WHEN status = 'retrying' AND phase <> 'leased' THEN last_lease END, replay_of, history, evidence
      FROM old_queue q JOIN dispatch.runs USING (run_id), LATERAL (SELECT phase = 'leased' AND status <> 'running') l (uncounted);
      DELETE FROM dispatch.runs WHERE run_id IN (SELECT run_id FROM old_queue);

      INSERT INTO dispatch.queue (seq, due_at, leased_at, body_bytes, revision, attempts, lease_ms, run_id, workspace_id,
        routine_id, phase, lease, evidence)
      SELECT seq + place - 1, coalesce(leased_at + lease_ms * interval '1 ms', '-infinity'), leased_at, run.body_bytes,
        1 + (phase = 'out')::int, (phase = 'out')::int, lease_ms, run_id, workspace_id, routine_id,
        CASE WHEN phase = 'out' THEN 'leased' ELSE 'new' END, lease, run.evidence
      FROM dispatch.parcels p, unnest(p.run_ids, p.body_bytes, p.evidence) WITH ORDINALITY run (run_id, body_bytes, evidence, place);
      DROP TABLE dispatch.parcels;
      TRUNCATE dispatch.freed_keys;

      SELECT nextval('dispatch.seq');
      ALTER SEQUENCE dispatch.seq INCREMENT 1;
      SELECT setval('dispatch.seq', max(seq)) FROM dispatch.queue HAVING max(seq) > currval('dispatch.seq');

      CREATE INDEX ON dispatch.queue (routine_id, phase, turn, due_at, seq);
      CREATE INDEX ON dispatch.queue (routine_id, order_key, (turn = 'blocked'), seq) WHERE order_key IS NOT NULL;
      CREATE INDEX ON dispatch.queue (routine_id, debounce_key, seq) WHERE phase = 'delayed';

      ALTER TABLE dispatch.runs DROP running_since, ALTER status DROP DEFAULT;
      CREATE VIEW dispatch.all_runs AS
        SELECT run_id, workspace_id, routine_id, status, revision, attempts, evidence, replay_of, expired, history, last_lease,
          NULL::timestamptz AS next_attempt_at
        FROM dispatch.runs
        UNION ALL SELECT run_id, workspace_id, routine_id,
          CASE WHEN phase IN ('new', 'delayed') THEN 'queued' WHEN phase IN ('leased', 'running') THEN 'running'
            ELSE 'retrying' END,
          revision, attempts, evidence, replay_of, NULL::boolean, history, last_lease,
          CASE WHEN phase IN ('delayed', 'retry', 'stalled', 'returned') AND isfinite(due_at) THEN due_at END
        FROM dispatch.queue`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('To go back to an earlier version, restore a backup.'));
  }
}
